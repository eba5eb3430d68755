// A whole game: White plays random legal moves, as a person's clicks would, and the bot plays Black.
//
//     play BOT_FILE [ELO]

#include <stdio.h>
#include <stdlib.h>

#include "damzero.h"

static void check(DzStatus status) {
    if (status == DZ_OK) return;
    fprintf(stderr, "error %d: %s\n", (int)status, dz_error_message());
    exit(1);
}

static DzBot *load(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(length);
    length = bytes ? fread(bytes, 1, length, file) : 0;
    fclose(file);
    DzBot *bot;
    DzStatus status = dz_bot_load(bytes, length, &bot);
    free(bytes);
    check(status);
    return bot;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fprintf(stderr, "usage: %s BOT_FILE [ELO]\n", arguments[0]);
        return 2;
    }
    DzBot *bot = load(arguments[1]);
    DzGame *game;
    check(dz_game_new(bot, NULL, 1, &game));
    if (count > 2) check(dz_game_set_elo(game, atoi(arguments[2])));

    DzState state;
    for (check(dz_game_state(game, &state)); state.move_count > 0; check(dz_game_state(game, &state))) {
        DzMove move;
        if (state.turn == DZ_WHITE) {
            check(dz_game_move(game, rand() % state.move_count, &move));
        } else {
            check(dz_game_think(game, 0, 0, &move));
        }
        printf("%s ", move.text);
        check(dz_game_play(game, move.text));
    }
    DzText result;
    check(dz_game_result(game, &result));
    printf("\n%s That took %d plies.\n", result.text, state.plies);

    dz_game_free(game);
    dz_bot_free(bot);
    return 0;
}
