// Every function, with good and bad arguments. It takes the files of the built-in international and english bots.

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "damzero.h"

static uint8_t bytes[1 << 21];

static size_t read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    assert(feof(file));
    fclose(file);
    return length;
}

static DzBot *load(const char *path) {
    DzBot *bot;
    assert(dz_bot_load(bytes, read_file(path), &bot) == DZ_OK);
    return bot;
}

static DzGame *start(const DzBot *bot, const char *fen, uint64_t seed) {
    DzGame *game;
    assert(dz_game_new(bot, fen, seed, &game) == DZ_OK);
    return game;
}

static DzState state_of(DzGame *game) {
    DzState state;
    assert(dz_game_state(game, &state) == DZ_OK);
    return state;
}

#define FAILS(call, status, words) assert((call) == (status) && strstr(dz_error_message(), words))
#define REFUSES_NULL(call) FAILS(call, DZ_BAD_ARGUMENT, "null pointer")

static void damaged_bytes_are_refused(const char *path) {
    size_t length = read_file(path);
    DzBot *bot = (DzBot *)bytes;
    FAILS(dz_bot_load(bytes, length - 1, &bot), DZ_BAD_BOT, "damaged");
    assert(!bot);
    FAILS(dz_bot_load(bytes, 0, &bot), DZ_BAD_BOT, "not a damzero bot");
    FAILS(dz_bot_load(bytes, (size_t)-1, &bot), DZ_BAD_ARGUMENT, "length");
    for (size_t place = 0; place < length; place = 3 * place + 1) {
        bytes[place] ^= 0x10;
        assert(dz_bot_load(bytes, length, &bot) == DZ_BAD_BOT);
        bytes[place] ^= 0x10;
    }
}

static void bad_arguments_are_refused(const DzBot *bot) {
    DzGame *game = start(bot, NULL, 0), *none;
    DzBot *other;
    DzState state;
    DzMove move;
    DzThought thought;
    DzText words;
    int32_t low, high;
    REFUSES_NULL(dz_bot_load(NULL, 1, &other));
    REFUSES_NULL(dz_bot_load(bytes, 1, NULL));
    REFUSES_NULL(dz_bot_elo_range(NULL, &low, &high));
    REFUSES_NULL(dz_bot_elo_range(bot, NULL, &high));
    REFUSES_NULL(dz_bot_elo_range(bot, &low, NULL));
    REFUSES_NULL(dz_game_new(NULL, NULL, 0, &none));
    REFUSES_NULL(dz_game_new(bot, NULL, 0, NULL));
    REFUSES_NULL(dz_game_set_level(NULL, 1));
    REFUSES_NULL(dz_game_set_elo(NULL, 0));
    REFUSES_NULL(dz_game_set_variety(NULL, 0));
    REFUSES_NULL(dz_game_state(NULL, &state));
    REFUSES_NULL(dz_game_state(game, NULL));
    REFUSES_NULL(dz_game_move(NULL, 0, &move));
    REFUSES_NULL(dz_game_move(game, 0, NULL));
    REFUSES_NULL(dz_game_play(NULL, "32-28"));
    REFUSES_NULL(dz_game_play(game, NULL));
    REFUSES_NULL(dz_game_undo(NULL));
    REFUSES_NULL(dz_game_think(NULL, 1, 0, &move));
    REFUSES_NULL(dz_game_think(game, 1, 0, NULL));
    REFUSES_NULL(dz_game_stop(NULL));
    REFUSES_NULL(dz_bot_square_name(NULL, 0, &words));
    REFUSES_NULL(dz_bot_square_name(bot, 0, NULL));
    REFUSES_NULL(dz_game_history(NULL, 0, &move));
    REFUSES_NULL(dz_game_result(NULL, &words));
    REFUSES_NULL(dz_game_result(game, NULL));
    REFUSES_NULL(dz_game_play_index(NULL, 0));
    REFUSES_NULL(dz_game_thought(NULL, &thought));
    REFUSES_NULL(dz_game_thought(game, NULL));
    dz_game_free(NULL);
    dz_bot_free(NULL);

    assert(dz_bot_elo_range(bot, &low, &high) == DZ_OK && low < 0 && high > 0);
    assert(dz_game_set_elo(game, low) == DZ_OK && dz_game_set_elo(game, high) == DZ_OK);
    FAILS(dz_game_set_elo(game, high + 1), DZ_BAD_ARGUMENT, "for this bot");
    FAILS(dz_game_set_level(game, 257), DZ_BAD_ARGUMENT, "to 10");
    FAILS(dz_game_set_variety(game, strtof("nan", NULL)), DZ_BAD_ARGUMENT, "variety");
    FAILS(dz_game_new(bot, "W:W51:B1", 0, &none), DZ_BAD_ARGUMENT, "51");
    FAILS(dz_game_move(game, 9, &move), DZ_BAD_ARGUMENT, "there are 9");
    FAILS(dz_game_move(game, -1, &move), DZ_BAD_ARGUMENT, "there are 9");
    FAILS(dz_game_play(game, "32-23"), DZ_ILLEGAL_MOVE, "32-28");
    FAILS(dz_game_play(game, "\xff\xfe"), DZ_ILLEGAL_MOVE, "");
    FAILS(dz_game_play_index(game, 9), DZ_BAD_ARGUMENT, "there are 9");
    FAILS(dz_game_history(game, 0, &move), DZ_BAD_ARGUMENT, "there are 0");
    FAILS(dz_bot_square_name(bot, 50, &words), DZ_BAD_ARGUMENT, "there are 50");
    FAILS(dz_game_undo(game), DZ_BAD_ARGUMENT, "no move");
    assert(state_of(game).plies == 0);
    dz_game_free(game);
}

static long perft(DzGame *game, int depth) {
    long count = state_of(game).move_count, leaves = 0;
    for (int index = 0; depth > 1 && index < count; index++) {
        DzMove move, played;
        assert(dz_game_move(game, index, &move) == DZ_OK && dz_game_play_index(game, index) == DZ_OK);
        assert(dz_game_history(game, state_of(game).plies - 1, &played) == DZ_OK && !strcmp(move.text, played.text));
        leaves += perft(game, depth - 1);
        assert(dz_game_undo(game) == DZ_OK);
    }
    return depth > 1 ? leaves : count;
}

static void a_capture_is_described_and_ends_the_game(const DzBot *bot) {
    DzGame *game = start(bot, "W:W32:B28,K19", 0);
    DzState state = state_of(game);
    assert(state.board_size == 10 && state.square_count == 50 && state.turn == DZ_WHITE && state.winner == DZ_NOBODY);
    assert(state.squares[18].side == DZ_BLACK && state.squares[18].is_king && state.squares[0].side == DZ_NOBODY);
    assert(state.squares[45].file == 0 && state.squares[45].rank == 0);
    DzMove move;
    assert(dz_game_think(game, 0, 0, &move) == DZ_OK && !strcmp(move.text, "32x14") && move.from == 31 && move.to == 13);
    assert(move.victim_count == 2 && move.victims[0] + move.victims[1] == 27 + 18);
    assert(move.landing_count == 2 && move.landings[0] == 22 && move.landings[1] == 13);
    DzText words;
    assert(dz_bot_square_name(bot, move.from, &words) == DZ_OK && !strcmp(words.text, "32"));
    assert(dz_game_result(game, &words) == DZ_OK && !*words.text);
    assert(dz_game_play(game, move.text) == DZ_OK);
    assert(dz_game_result(game, &words) == DZ_OK && !strcmp(words.text, "White wins: Black has no pieces left."));
    DzThought thought;
    assert(dz_game_thought(game, &thought) == DZ_OK && thought.win == 1 && !strcmp(thought.line, "32x14"));
    REFUSES_NULL(dz_game_history(game, 0, NULL));
    FAILS(dz_game_play_index(game, 0), DZ_GAME_OVER, "over");
    state = state_of(game);
    assert(state.move_count == 0 && state.winner == DZ_WHITE && !strcmp(state.fen, "B:W14:B"));
    FAILS(dz_game_think(game, 0, 0, &move), DZ_GAME_OVER, "over");
    FAILS(dz_game_play(game, "14-10"), DZ_GAME_OVER, "over");
    dz_game_free(game);
}

static void *think_for_ever(void *game) {
    DzMove move;
    assert(*dz_error_message() == 0);
    assert(dz_game_think(game, UINT32_MAX, 0, &move) == DZ_OK && dz_game_play(game, move.text) == DZ_OK);
    return NULL;
}

static void searches_on_small_stacks_are_stopped_from_another_thread(const DzBot *bot) {
    DzGame *games[] = {start(bot, NULL, 0), start(bot, "W:WK29,K30:BK3,K4", 0)};
    pthread_t threads[2];
    pthread_attr_t small;
    assert(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 512 << 10));
    for (int place = 0; place < 2; place++) assert(!pthread_create(&threads[place], &small, think_for_ever, games[place]));
    DzGame *own = start(bot, NULL, 0);
    DzMove move;
    assert(dz_game_think(own, 0, 300, &move) == DZ_OK && state_of(games[0]).plies == 0);
    // A stop that comes first is not lost.
    assert(dz_game_stop(own) == DZ_OK && dz_game_think(own, UINT32_MAX, 0, &move) == DZ_OK);
    dz_game_free(own);
    for (int place = 0; place < 2; place++) {
        assert(dz_game_stop(games[place]) == DZ_OK && !pthread_join(threads[place], NULL));
        assert(state_of(games[place]).plies == 1);
        dz_game_free(games[place]);
    }
}

static void *think_only(void *game) {
    DzMove move;
    assert(dz_game_think(game, UINT32_MAX, 0, &move) == DZ_OK);
    return NULL;
}

static void a_search_shows_its_progress_and_a_stop_outlasts_an_undo(const DzBot *bot) {
    DzGame *game = start(bot, NULL, 0);
    pthread_t thread;
    assert(dz_game_play(game, "32-28") == DZ_OK && !pthread_create(&thread, NULL, think_only, game));
    DzThought thought;
    while (dz_game_thought(game, &thought) == DZ_OK && !*thought.line) sched_yield();
    assert(thought.simulations > 0 && thought.win + thought.draw + thought.loss > 0.99f);
    assert(dz_game_stop(game) == DZ_OK && dz_game_undo(game) == DZ_OK && !pthread_join(thread, NULL));
    dz_game_free(game);
}

// The first 16 plies at full strength, as one number.
static unsigned opening(DzGame *game) {
    unsigned hash = 0;
    assert(dz_game_set_level(game, 10) == DZ_OK);
    for (int ply = 0; ply < 16; ply++) {
        DzMove move;
        assert(dz_game_think(game, 2000, 0, &move) == DZ_OK && dz_game_play(game, move.text) == DZ_OK);
        hash = hash * 5209 + (unsigned)(72 * move.from + move.to);
    }
    return hash;
}

int main(int count, char **paths) {
    assert(count == 3);
    damaged_bytes_are_refused(paths[1]);
    DzBot *international = load(paths[1]), *english = load(paths[2]);
    bad_arguments_are_refused(international);
    a_capture_is_described_and_ends_the_game(international);
    a_search_shows_its_progress_and_a_stop_outlasts_an_undo(international);
    searches_on_small_stacks_are_stopped_from_another_thread(english);

    DzGame *games[] = {start(international, NULL, 7), start(international, NULL, 7), start(international, NULL, 8)};
    dz_bot_free(international);
    dz_bot_free(english);
    assert(perft(games[0], 4) == 4265);
    unsigned first = opening(games[0]);
    assert(first == opening(games[1]) && first != opening(games[2]));
    for (int place = 0; place < 3; place++) dz_game_free(games[place]);
    puts("all calls behave");
    return 0;
}
