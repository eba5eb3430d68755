//! Loads a bot and asks it for a move. It builds without burn:
//! `cargo run -p damzero-models --example best_move -- my-bot.safetensors`

use damzero_env::Game;
use damzero_models::Bot;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name a bot file")?;
    // `Bot::from_bytes(include_bytes!(...))` needs no file at run time.
    let bot = Bot::load(&path).map_err(|error| format!("{path} {error}"))?;
    let game = Game::new(bot.rules(), bot.rules().start());
    let chosen = bot.engine().choose(&game, bot.limits()).ok_or("the game is over")?;
    println!("{}", bot.rules().customary_move(game.position(), chosen));
    Ok(())
}
