"""The order of a fight, a state at a time. Points, tasks and options are as in `fight_steps`."""

from functools import cache
from itertools import pairwise, permutations
from typing import NamedTuple

from tests.scenes.fight_dice import Roll, Scope, certainly, is_foe, kind_of, several
from tests.scenes.fight_steps import FAILURE, NOBODY, SUCCESS, Steps, branching, is_rolled, onward, row_of


class Turn(NamedTuple):
    mover: str
    was_out: bool


class Use(NamedTuple):
    """One use of a move. `led_by` is the roll that led to a follow-up which rolls nothing."""

    turn: Turn
    move: str
    repeat: int = 0
    target: str | None = None
    was_target_out: bool = False
    led_by: Roll | None = None

    def scope(self, roll=None):
        return Scope(self.turn.mover, self.target, repeat=self.repeat, roll=roll)


@cache
def orders(spreads):
    """Each order of turns, as places in the listed order, and its chance."""
    found = []
    for order in permutations(range(len(spreads))):
        # The chance that all so far are in order, by the initiative of the last of them.
        so_far = dict(spreads[order[0]])
        for before, place in pairwise(order):
            so_far = {
                own: chance * sum(p for last, p in so_far.items() if (last, -before) > (own, -place))
                for own, chance in spreads[place]
            }
        found.append((order, sum(so_far.values())))
    return [(order, chance) for order, chance in found if chance]


class Order(Steps):
    def __init__(self, scene, max_attempts=None):
        super().__init__(scene, max_attempts)
        self.read_of_a_hit = cache(self.read_of_a_hit)

    # Rounds and turns.

    def enter_fight(self, values):
        step = self.step(values)
        counts = {kind: self.number(count, values, NOBODY) for kind, count in step["fight"].items()}
        foes = tuple(f"{kind}#{each + 1}" for kind, count in counts.items() for each in range(count))
        for who in foes:
            values = self.with_sheet(values, who)
        values = values.but({"#foes": foes})
        listed = self.party + foes
        initiative = step.get("initiative", self.scene.get("initiative", "party"))
        if initiative in ("party", "foes"):
            spreads = [certainly(is_foe(who) == (initiative == "foes")) for who in listed]
        else:
            spreads = [self.spread(initiative, values, Scope(who)) for who in listed]
        branches = [
            (values.but({"#order": tuple(listed[place] for place in order)}), chance)
            for order, chance in orders(tuple(spreads))
        ]
        return branching(branches, (self.attempt, (self.begin_round,)))

    def begin_round(self, values):
        is_counted = self.reads_round or "rounds" in self.step(values)
        values = self.with_frames(values).but({"#round": values["#round"] + is_counted})
        return self.test(values, (self.unless_won, (self.take_turn, 0)))

    def unless_won(self, values, then):
        are_all_out = self.out_of(values, values["#foes"]) == values["#foes"]
        if are_all_out or self.number(self.step(values).get("until", 0), values, NOBODY):
            return self.leave(values)
        return onward(values, then)

    def take_turn(self, values, place):
        if place == len(values["#order"]):
            if values["#round"] == self.step(values).get("rounds"):
                return self.run_out(values)
            return self.attempt(values, (self.begin_round,))
        mover = values["#order"][place]
        if mover in values["#reacted"]:
            values = values.but({"#reacted": values["#reacted"] - {mover}})
        turn = Turn(mover, self.is_out(values, mover))
        own = [name for name, move in self.moves.items() if self.is_a_turn_for(move, turn)]
        free = tuple(name for name in own if self.moves[name].get("free"))
        others = tuple(name for name in own if name not in free)
        return self.choose_move(values, turn, free, others, (self.take_turn, place + 1))

    def is_by(self, move, who):
        by = move.get("by", [])
        if isinstance(by, list):
            return kind_of(who) in by
        return by in ("everyone", "foes" if is_foe(who) else "party")

    def is_a_turn_for(self, move, turn):
        fits = move.get("while_out", False) == turn.was_out
        return fits and "reacts_to" not in move and self.is_by(move, turn.mover)

    def has_stopped(self, values, turn):
        return self.is_out(values, turn.mover) != turn.was_out

    def choose_move(self, values, turn, free, others, then):
        if self.has_stopped(values, turn):
            return onward(values, then)
        for place, name in enumerate(free):
            if times := self.times(values, Use(turn, name)):
                rest = (self.choose_move, turn, free[place + 1 :], others, then)
                return self.make(values, Use(turn, name), times, rest)
        options = {}
        for name in others:
            if times := self.times(values, Use(turn, name)):
                (options["move", name],) = onward(values, (self.make, Use(turn, name), times, then))
        return self.choices_of(values, turn.mover, options) if options else onward(values, then)

    def choices_of(self, values, who, options):
        """Foes keep their habits."""
        return list(options.values())[:1] if is_foe(who) else self.decide(values, who, options)

    def times(self, values, use):
        """0 if the move is not open."""
        if not self.targets(values, use):
            return 0
        return max(0, self.number(self.moves[use.move].get("times", 1), values, use.scope()))

    # Targets.

    def may_aim_at(self, move, values, mover, who):
        is_ally = is_foe(who) == is_foe(mover)
        is_standing = not self.is_out(values, who)
        fits = {
            "enemy": is_standing and not is_ally,
            "ally": is_standing and is_ally,
            "other ally": is_standing and is_ally and who != mover,
            "self": who == mover,
            "fallen": is_ally and not is_standing,
        }
        return any(fits[each] for each in several(move.get("target", "enemy")))

    def is_open(self, move, values, scope):
        if self.is_forbidden(move, values, scope.owner):
            return False
        return self.number(move.get("when", 1), values, scope)

    def targets(self, values, use):
        move, mover = self.moves[use.move], use.turn.mover
        return [
            who
            for who in self.party + values["#foes"]
            if self.may_aim_at(move, values, mover, who)
            and self.is_open(move, values, Scope(mover, who, repeat=use.repeat))
        ]

    def pick(self, use):
        pick = self.moves[use.move].get("pick", self.scene.get("pick", "random"))
        return pick["foes" if is_foe(use.turn.mover) else "party"] if isinstance(pick, dict) else pick

    def by_habit(self, values, use, targets):
        """The targets among whom habit picks at random."""
        how, _, formula = self.pick(use).partition(" ")
        if how == "random":
            return targets
        if how == "first":
            return targets[:1]
        extreme = {"lowest": min, "highest": max}[how]
        return [extreme(targets, key=lambda who: self.number(formula, values, Scope(who, who)))]

    def aim(self, values, use, targets, then):
        def at(who):
            aimed = use._replace(target=who, was_target_out=self.is_out(values, who))
            return values, (self.pay_and_use, aimed, then)

        usual = self.by_habit(values, use, targets)
        habit = usual[0] if len(usual) == 1 else None
        options = {("aim", use.move, habit): [(at(who), 1 / len(usual)) for who in usual]}
        options |= {("aim", use.move, who): [(at(who), 1.0)] for who in targets}
        return self.choices_of(values, use.turn.mover, options)

    # Making a move, and using it.

    def make(self, values, use, times, then):
        targets = self.targets(values, use)
        if not targets or self.has_stopped(values, use.turn):
            return onward(values, then)
        if use.repeat + 1 < times:
            then = (self.make, use._replace(repeat=use.repeat + 1), times, then)
        if self.pick(use) != "all":
            return self.aim(values, use, targets, then)
        uses = tuple(use._replace(target=who, was_target_out=self.is_out(values, who)) for who in targets)
        branches = self.changed(certainly(values), self.moves[use.move].get("do"), use.scope())
        return branching(branches, (self.use_on_each, uses, then))

    def use_on_each(self, values, uses, then):
        for place, use in enumerate(uses):
            if not self.has_stopped(values, use.turn) and not self.has_target_changed(values, use):
                return self.use(values, use, (self.use_on_each, uses[place + 1 :], then))
        return onward(values, then)

    def has_target_changed(self, values, use):
        return self.is_out(values, use.target) != use.was_target_out

    def pay_and_use(self, values, use, then):
        if "do" not in self.moves[use.move]:
            return self.use(values, use, then)
        branches = self.changed(certainly(values), self.moves[use.move]["do"], use.scope())
        return branching(branches, (self.use, use, then))

    def roller(self, use):
        return use.target if self.moves[use.move].get("resisted") else use.turn.mover

    def use(self, values, use, then):
        move = self.moves[use.move]
        if not is_rolled(move):
            return self.land(values, use, then, use.led_by)
        roller = self.roller(use)
        check = self.check(move, values, use.scope(), roller)
        if move.get("resisted") or is_foe(use.target) == is_foe(roller):
            return self.roll(values, use.move, roller, check, (self.land, use, then))
        read = self.read_of_a_hit(use.move) if self.reactions(values, use) else ()
        return self.roll(values, use.move, roller, check, (self.offer_reaction, use, then), read)

    def land(self, values, use, then, roll):
        move = self.moves[use.move]
        degree = roll.degree if is_rolled(move) else SUCCESS
        row = row_of(move, degree)
        branches = self.affected(values, move, degree, self.roller(use))
        branches = self.changed(branches, row.get("do"), use.scope(roll))
        if "next" not in row:
            return branching(branches, (self.test, (self.unless_won, then)))
        return branching(branches, (self.test, (self.follow_row, use, degree, roll, then)))

    def follow_row(self, values, use, degree, roll, then):
        to = self.way(row_of(self.moves[use.move], degree)["next"], values, use.scope(roll))
        if to in self.moves:
            led_by = None if is_rolled(self.moves[to]) else roll
            then = (self.follow_up, use._replace(move=to, repeat=0, led_by=led_by), then)
        elif to:
            return self.go(values, to)
        return self.unless_won(values, then)

    def follow_up(self, values, use, then):
        move = self.moves[use.move]
        if self.has_stopped(values, use.turn):
            return onward(values, then)
        if "target" in move:
            targets = self.targets(values, use)
            return self.aim(values, use, targets, then) if targets else onward(values, then)
        if self.has_target_changed(values, use) or not self.is_open(move, values, use.scope()):
            return onward(values, then)
        return self.pay_and_use(values, use, then)

    # Reactions.

    def answers(self, move, name):
        return move.get("reacts_to") == "any" or name in several(move.get("reacts_to"))

    def read_of_a_hit(self, name):
        actions = [self.action(move) for move in self.moves.values() if self.answers(move, name)]
        return ("total",) * any(action and action.opponent_rolls for action in actions)

    def reactions(self, values, use):
        """Each (reactor, move) that could meet this hit, the habit first."""
        answers = {name: move for name, move in self.moves.items() if self.answers(move, use.move)}
        return [
            (who, name)
            for who in (values["#foes"] if is_foe(use.target) else self.party)
            for name, move in answers.items()
            if who not in values["#reacted"]
            and not self.is_out(values, who)
            and self.is_by(move, who)
            and self.may_aim_at(move, values, who, use.target)
            and self.is_open(move, values, Scope(who, use.target, use.turn.mover))
        ]

    def offer_reaction(self, values, use, then, hit):
        reactions = self.reactions(values, use) if hit.degree >= SUCCESS else []
        if not reactions:
            return self.land(values, use, then, hit.only(self.read_by_rows(use.move)))
        options = {}
        for reactor, name in reactions:
            scope = Scope(reactor, use.target, use.turn.mover)
            spent = values.but({"#reacted": values["#reacted"] | {reactor}})
            branches = self.changed(certainly(spent), self.moves[name].get("do"), scope)
            (options["react", reactor, name],) = branching(
                branches, (self.react, name, scope, use, hit, then)
            )
        landing = (self.land, use, then, hit.only(self.read_by_rows(use.move)))
        (options["react", None, None],) = onward(values, landing)
        return self.choices_of(values, use.target, options)

    def react(self, values, name, scope, use, hit, then):
        move = self.moves[name]
        after = (self.end_reaction, name, scope, use, hit.only(self.read_by_rows(use.move)), then)
        if not is_rolled(move):
            return onward(values, (*after, Roll(SUCCESS)))
        return self.roll(values, name, scope.owner, self.check(move, values, scope, scope.owner, hit), after)

    def end_reaction(self, values, name, scope, use, hit, then, roll):
        row = row_of(self.moves[name], roll.degree)
        branches = self.affected(values, self.moves[name], roll.degree, scope.owner)
        branches = self.changed(branches, row.get("do"), scope._replace(roll=roll))
        if row.get("hit") == "stopped":
            hit = hit._replace(degree=FAILURE)
        if row.get("hit") == "taken":
            use = use._replace(target=scope.owner, was_target_out=False)
        return branching(branches, (self.land, use, then, hit))
