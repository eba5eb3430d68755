// A trained draughts bot, with its rules and search. This file is generated from the library's source.
//
// Pointers: any may be null, which gives DZ_BAD_ARGUMENT unless a comment says otherwise. One that is not null must be
// valid, and a text must end with a NUL. The library keeps none of yours.
//
// Threads: the library starts none. Any thread may call any function on any object, even during a search, but nothing
// may use an object that is being freed. Run one search on a game at a time; games of one bot can search at once.
// A search takes up to 256 MiB, which it gives back, and 512 KiB of stack.

#ifndef DAMZERO_H
#define DAMZERO_H

#include <stddef.h>
#include <stdint.h>

// The most played squares that a board has.
#define DZ_MAX_SQUARES 72

// Room for any move or FEN, and its NUL.
#define DZ_MAX_TEXT 512

// How a call went. After anything but `DZ_OK`, `dz_error_message` says more.
typedef enum {
  DZ_OK = 0,
  // A pointer is null, or a number or a text is out of range.
  DZ_BAD_ARGUMENT = 1,
  // The bytes are no bot file, are damaged, or hold a ResNet.
  DZ_BAD_BOT = 2,
  // The move is not legal, or fits several.
  DZ_ILLEGAL_MOVE = 3,
  DZ_GAME_OVER = 4,
  // A fault in the library.
  DZ_INTERNAL_ERROR = 5,
} DzStatus;

typedef enum {
  DZ_NOBODY = 0,
  DZ_WHITE = 1,
  DZ_BLACK = 2,
} DzSide;

// A trained bot and its rules. It never changes.
typedef struct DzBot DzBot;

// A game, and how its bot plays in it.
typedef struct DzGame DzGame;

// Words for a screen.
typedef struct {
  char text[DZ_MAX_TEXT];
} DzText;

// A played square, and what stands on it.
typedef struct {
  // From 0 on White's left.
  int32_t file;
  // From 0 on White's side.
  int32_t rank;
  DzSide side;
  int32_t is_king;
} DzSquare;

// A game as it stands.
typedef struct {
  // The squares along one side of the board.
  int32_t board_size;
  int32_t square_count;
  // Everywhere else, a square is an index into this list.
  DzSquare squares[DZ_MAX_SQUARES];
  DzSide turn;
  // The moves played so far.
  int32_t plies;
  // The legal moves. It is 0 exactly when the game is over.
  int32_t move_count;
  // `DZ_NOBODY` during the game, and after a draw.
  DzSide winner;
  char fen[DZ_MAX_TEXT];
} DzState;

// A move that is legal, or was played.
typedef struct {
  int32_t from;
  int32_t to;
  int32_t victim_count;
  int32_t victims[DZ_MAX_SQUARES];
  int32_t landing_count;
  // The squares that it lands on, in order, ending with `to`.
  int32_t landings[DZ_MAX_SQUARES];
  // As players write it. `dz_game_play` reads this.
  char text[DZ_MAX_TEXT];
} DzMove;

// What a search has found.
typedef struct {
  uint64_t simulations;
  // The chances of the side that is to move. All are 0 if the bot did not look ahead.
  float win;
  float draw;
  float loss;
  // The move and the expected replies, as players write them, with spaces between.
  char line[DZ_MAX_TEXT];
} DzThought;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, in UTF-8. The text lasts until its next failure, and is never null.
const char *dz_error_message(void);

// Reads a file of `damzero export`. The bytes are not kept. After a failure, `*bot` is null.
DzStatus dz_bot_load(const uint8_t *bytes, size_t length, DzBot **bot);

// The lowest and highest rating for `dz_game_set_elo`. It fails if the bot is not calibrated.
DzStatus dz_bot_elo_range(const DzBot *bot, int32_t *lowest, int32_t *highest);

// What players call the square with this index, such as `32` or `c3`.
DzStatus dz_bot_square_name(const DzBot *bot, int32_t index, DzText *name);

// Its games stay usable. Null is ignored.
void dz_bot_free(DzBot *bot);

// Starts a game from `fen`, or if that is null as its rules say. The bot plays at the level that it was exported with.
// The same `seed` gives the same choices of a level and of variety. After a failure, `*game` is null.
DzStatus dz_game_new(const DzBot *bot, const char *fen, uint64_t seed, DzGame **game);

// From 1, a beginner, to 10, full strength.
DzStatus dz_game_set_level(DzGame *game, int32_t level);

// In place of a level, a rating within `dz_bot_elo_range`.
DzStatus dz_game_set_elo(DzGame *game, int32_t elo);

// From 0 to 1: how much the bot's openings vary. They vary a little unless this is set to 0.
DzStatus dz_game_set_variety(DzGame *game, float variety);

// The board, the turn and the result.
DzStatus dz_game_state(DzGame *game, DzState *state);

// The legal move with this `index`, from 0 and below the state's `move_count`.
DzStatus dz_game_move(DzGame *game, int32_t index, DzMove *legal);

// The move that was played at this `ply`, from 0 and below the state's `plies`.
DzStatus dz_game_history(DzGame *game, int32_t ply, DzMove *played);

// How the game ended, such as the reason for a draw, in an English sentence. It is empty while the game goes on.
DzStatus dz_game_result(DzGame *game, DzText *result);

// Plays the legal move with this `index`, as `dz_game_move` counts them.
DzStatus dz_game_play_index(DzGame *game, int32_t index);

// Plays a move, named as in `DzMove.text` or as a person types it. A failure changes nothing.
DzStatus dz_game_play(DzGame *game, const char *text);

// Takes back one ply.
DzStatus dz_game_undo(DzGame *game);

// Chooses a move on this thread, and does not play it. The search ends at the first of its limits, of which 0 is none.
// With both at 0, it has the simulations of its level, or else those that the bot was exported with. So a bot
// that was exported with `sims=0` plays by its policy alone.
DzStatus dz_game_think(DzGame *game, uint32_t simulations, uint32_t milliseconds, DzMove *chosen);

// What the latest `dz_game_think` found. During a search, any thread may ask for its progress, which is renewed 20 times
// a second. The line is empty until there is a move.
DzStatus dz_game_thought(DzGame *game,
                         DzThought *thought);

// From any thread, makes `dz_game_think` return its best move so far. If that has not begun, it will stop at once,
// unless a move is played or taken back first.
DzStatus dz_game_stop(DzGame *game);

// Stop its search and wait for that to return first. Null is ignored.
void dz_game_free(DzGame *game);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DAMZERO_H */
