"""Plays random king moves in pydraughts 0.5, and judges the game by the function in an exported engine's README.

Usage: play_on.py README BOARD. Prints whether pydraughts and that function call the game over, and a won game over.
"""

import json
import random
import runpy
import sys
from pathlib import Path

import draughts

readme, variant = sys.argv[1:]
script = Path(readme).with_name("remedy.py")
script.write_text(Path(readme).read_text().split("```python")[1].split("```")[0])
remedy = runpy.run_path(str(script), {"draughts": draughts})

board, dice = draughts.Game(variant, "W:WK29,K30,K31:BK1,K2"), random.Random(1)
while len(board.move_stack) < 32:
    after = board.copy()
    after.push(dice.choice(board.legal_moves()[0]))
    if not any(captures[0] for captures in after.legal_moves()[1]):
        board = after
won = draughts.Game(variant, "W:W22:B18")
won.push(won.legal_moves()[0][0])
print(json.dumps([board.is_over(), remedy["is_game_over"](board), remedy["is_game_over"](won)]))
