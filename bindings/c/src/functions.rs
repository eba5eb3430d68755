//! The functions, in the order of the header.
//!
//! # Safety
//! A pointer that may be null arrives as an `Option` of a reference or a box, which has the same layout. So the caller
//! promises only what the header asks: that a pointer which is not null is valid for its type during the call, and
//! that an object is not used once it is being freed. The names are unique by their prefix.

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;

use damzero_env::input::check_range;
use damzero_play::verdict;

use crate::failure::{DzStatus, MESSAGE, Result, bad_argument, guarded};
use crate::game::{DzBot, DzGame};
use crate::records::{DzMove, DzState, DzText, DzThought, legal_moves, pick, text};

fn given<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| bad_argument(format!("`{name}` is a null pointer")))
}

/// Runs the body of a function that has one result, which goes where the argument `name` points.
fn fill<T>(name: &str, place: Option<&mut MaybeUninit<T>>, body: impl FnOnce() -> Result<T>) -> DzStatus {
    guarded(|| {
        given(name, place)?.write(body()?);
        Ok(())
    })
}

/// # Safety
/// `text` is null, or ends with a NUL.
unsafe fn read<'a>(text: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
}

/// Why this thread's last failed call failed, in UTF-8. The text lasts until its next failure, and is never null.
#[unsafe(no_mangle)]
pub extern "C" fn dz_error_message() -> *const c_char {
    MESSAGE.try_with(|kept| kept.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Reads a file of `damzero export`. The bytes are not kept. After a failure, `*bot` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dz_bot_load(
    bytes: *const u8,
    length: usize,
    bot: Option<&mut MaybeUninit<Option<Box<DzBot>>>>,
) -> DzStatus {
    guarded(|| {
        let bot = given("bot", bot)?.write(None);
        given("bytes", (!bytes.is_null()).then_some(()))?;
        check_range("length", length, 0..=1 << 30).map_err(bad_argument)?;
        // SAFETY: it is not null, and the caller has this many bytes there.
        *bot = Some(Box::new(DzBot::load(unsafe { std::slice::from_raw_parts(bytes, length) })?));
        Ok(())
    })
}

/// The lowest and highest rating for `dz_game_set_elo`. It fails if the bot is not calibrated.
#[unsafe(no_mangle)]
pub extern "C" fn dz_bot_elo_range(
    bot: Option<&DzBot>,
    lowest: Option<&mut MaybeUninit<i32>>,
    highest: Option<&mut MaybeUninit<i32>>,
) -> DzStatus {
    guarded(|| {
        let calibration = given("bot", bot)?.bot.calibration();
        let range =
            calibration.ok_or_else(|| bad_argument("the bot is not calibrated: export it with --calibrate"))?.range();
        given("lowest", lowest)?.write(*range.start());
        given("highest", highest)?.write(*range.end());
        Ok(())
    })
}

/// What players call the square with this index, such as `32` or `c3`.
#[unsafe(no_mangle)]
pub extern "C" fn dz_bot_square_name(
    bot: Option<&DzBot>,
    index: i32,
    name: Option<&mut MaybeUninit<DzText>>,
) -> DzStatus {
    fill("name", name, || {
        let rules = given("bot", bot)?.bot.rules();
        let square = pick("square", rules.board().squares(), index)?;
        Ok(DzText { text: text(&rules.square_name(square))? })
    })
}

/// Its games stay usable. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn dz_bot_free(bot: Option<Box<DzBot>>) {
    drop(bot);
}

/// Starts a game from `fen`, or if that is null as its rules say. The bot plays at the level that it was exported with.
/// The same `seed` gives the same choices of a level and of variety. After a failure, `*game` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dz_game_new(
    bot: Option<&DzBot>,
    fen: *const c_char,
    seed: u64,
    game: Option<&mut MaybeUninit<Option<Box<DzGame>>>>,
) -> DzStatus {
    guarded(|| {
        let game = given("game", game)?.write(None);
        // SAFETY: a text from the caller ends with a NUL.
        *game = Some(Box::new(DzGame::new(given("bot", bot)?, unsafe { read(fen) }.as_deref(), seed)?));
        Ok(())
    })
}

/// From 1, a beginner, to 10, full strength.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_set_level(game: Option<&DzGame>, level: i32) -> DzStatus {
    guarded(|| given("game", game)?.set_level(|bot| bot.level(level.into())))
}

/// In place of a level, a rating within `dz_bot_elo_range`.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_set_elo(game: Option<&DzGame>, elo: i32) -> DzStatus {
    guarded(|| given("game", game)?.set_level(|bot| bot.level_at(elo)))
}

/// From 0 to 1: how much the bot's openings vary. They vary a little unless this is set to 0.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_set_variety(game: Option<&DzGame>, variety: f32) -> DzStatus {
    guarded(|| {
        check_range("variety", variety, 0.0..=1.0).map_err(bad_argument)?;
        given("game", game)?.table().settings.variety = Some(variety);
        Ok(())
    })
}

/// The board, the turn and the result.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_state(game: Option<&DzGame>, state: Option<&mut MaybeUninit<DzState>>) -> DzStatus {
    fill("state", state, || DzState::of(&given("game", game)?.table().game))
}

/// The legal move with this `index`, from 0 and below the state's `move_count`.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_move(game: Option<&DzGame>, index: i32, legal: Option<&mut MaybeUninit<DzMove>>) -> DzStatus {
    fill("legal", legal, || {
        let game = &given("game", game)?.table().game;
        let found = pick("move", legal_moves(game), index)?;
        DzMove::of(game.rules(), game.position(), found)
    })
}

/// The move that was played at this `ply`, from 0 and below the state's `plies`.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_history(
    game: Option<&DzGame>,
    ply: i32,
    played: Option<&mut MaybeUninit<DzMove>>,
) -> DzStatus {
    fill("played", played, || {
        let game = &given("game", game)?.table().game;
        let (position, found) = pick("ply", game.history(), ply)?;
        DzMove::of(game.rules(), position, found)
    })
}

/// How the game ended, such as the reason for a draw, in an English sentence. It is empty while the game goes on.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_result(game: Option<&DzGame>, result: Option<&mut MaybeUninit<DzText>>) -> DzStatus {
    fill("result", result, || {
        let words = verdict(&given("game", game)?.table().game).unwrap_or_default();
        Ok(DzText { text: text(&words)? })
    })
}

/// Plays the legal move with this `index`, as `dz_game_move` counts them.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_play_index(game: Option<&DzGame>, index: i32) -> DzStatus {
    guarded(|| given("game", game)?.play_index(index))
}

/// Plays a move, named as in `DzMove.text` or as a person types it. A failure changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dz_game_play(game: Option<&DzGame>, text: *const c_char) -> DzStatus {
    // SAFETY: a text from the caller ends with a NUL.
    guarded(|| given("game", game)?.play(&given("text", unsafe { read(text) })?))
}

/// Takes back one ply.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_undo(game: Option<&DzGame>) -> DzStatus {
    guarded(|| given("game", game)?.undo())
}

/// Chooses a move on this thread, and does not play it. The search ends at the first of its limits, of which 0 is none.
/// With both at 0, it has the simulations of its level, or else those that the bot was exported with. So a bot
/// that was exported with `sims=0` plays by its policy alone.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_think(
    game: Option<&DzGame>,
    simulations: u32,
    milliseconds: u32,
    chosen: Option<&mut MaybeUninit<DzMove>>,
) -> DzStatus {
    fill("chosen", chosen, || given("game", game)?.think(simulations, milliseconds))
}

/// What the latest `dz_game_think` found. During a search, any thread may ask for its progress, which is renewed 20 times
/// a second. The line is empty until there is a move.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_thought(game: Option<&DzGame>, thought: Option<&mut MaybeUninit<DzThought>>) -> DzStatus {
    fill("thought", thought, || {
        let (game, analysis) = &given("game", game)?.table().thought;
        DzThought::of(game, analysis)
    })
}

/// From any thread, makes `dz_game_think` return its best move so far. If that has not begun, it will stop at once,
/// unless a move is played or taken back first.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_stop(game: Option<&DzGame>) -> DzStatus {
    guarded(|| given("game", game).map(|game| game.must_stop.store(true, Ordering::Relaxed)))
}

/// Stop its search and wait for that to return first. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn dz_game_free(game: Option<Box<DzGame>>) {
    drop(game);
}
