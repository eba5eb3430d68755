use std::path::{Path, PathBuf};

use damzero::shared::TreeRequest;
use damzero::shared::output::{Kind, Output, refuse};
use damzero::{Error, Player, Result};
use damzero_env::Game;
use damzero_search::Limits;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Write the top of one position's search tree instead: to a .json file, or as a picture to an .svg file. May be
    /// repeated
    #[arg(long, value_name = "FILE", conflicts_with_all = ["json", "out", "lines"])]
    tree: Vec<PathBuf>,
    /// The plies that the tree shows
    #[arg(long, value_name = "N", requires = "tree", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=12))]
    tree_depth: u8,
    /// Show self-play's search, with the settings and by default the simulations of the bot's training
    #[arg(long, requires = "tree")]
    self_play: bool,
    /// The seed of self-play's noise
    #[arg(long, value_name = "S", requires = "tree", default_value_t = 1)]
    seed: u64,
}

impl Flags {
    pub(super) fn is_wanted(&self) -> bool {
        !self.tree.is_empty()
    }

    pub(super) fn write(&self, player: &Player, games: &[Game], limits: Option<Limits>, force: bool) -> Result<()> {
        let [game] = games else {
            return Err(Error::BadInput(format!("--tree shows one position, not {}: give one FEN", games.len())));
        };
        let has_ending =
            |path: &Path, ending: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let mut outputs = Vec::new();
        for path in &self.tree {
            outputs.push(Output::check("--tree", path, Kind::Tree, force)?);
            if !has_ending(path, "json") && !has_ending(path, "svg") {
                return Err(refuse("--tree", path, "end its name in .json or .svg"));
            }
        }
        let request =
            TreeRequest { is_self_play: self.self_play, limits, depth: self.tree_depth.into(), seed: self.seed };
        let tree = request.search(&player.analyst(game.rules())?, game, &|| true)?;
        outputs.iter().try_for_each(|output| {
            let path = output.path();
            let text = if has_ending(path, "svg") { tree.svg() } else { format!("{:#}\n", tree.json()) };
            output.write(text.as_bytes())?;
            say!("Tree: {}", path.display())
        })
    }
}
