"""Turns names, scores, helpers and conditions into the dice that the engines see.

To follow one question, read these in order:

    options.py       what the caller asked for, besides who rolls
    rollers.py       one participant, and the dice that they roll
    situation.py     an action under the rules: who may take part, at what difficulty
    modes.py         how helpers join in (assistance.py has what the modes share)
    check.py         the whole team's roll, ready for the engines
    consequences.py  what follows the roll, made of the next three
    gains.py         the effects
    retries.py       the tries
    wearing.py       the tries where effects weaken the primary (losses.py says how)
    dead_ends.py     what can never happen, however often one tries

The rest put things into words: explanation.py a check, description.py and rulings.py
a rule set, and changes.py the difference between two rule sets.
"""
