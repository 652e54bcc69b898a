"""One question, one answer: odds, play_out, roll and dice."""
