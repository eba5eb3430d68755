//! An engine at the other end of a connection, as a competitor.

use damzero_env::input::check_range;
use damzero_env::{Game, Rules};

use super::player::DxpPlayer;
use super::{DxpSettings, Peer, TableSource, check_board};
use crate::{Entrant, Fault, Player};

/// `dxp:ADDRESS`: an engine that follows our requests for games. It reports neither work nor scores.
///
/// An engine that plays an illegal move, sends nonsense, stalls or hangs up forfeits the game. If it then
/// cannot be reached again, the match ends.
#[derive(Clone, Debug)]
pub struct DxpEntrant {
    peer: Peer,
    settings: DxpSettings,
    rules: Rules,
    tables: TableSource,
}

impl DxpEntrant {
    /// DXP does not name the rules, so the engine must be set up for them. `tables` check the results that it declares.
    pub fn new(peer: &Peer, rules: &Rules, settings: DxpSettings, tables: TableSource) -> Result<Self, Fault> {
        check_board(rules)?;
        check_range("moves", settings.moves, 0..=999).map_err(Fault::new)?;
        // A new clock takes a new game, which would lose the count of king steps.
        let settings = if rules.spec().king_step_limit > 0 { settings.for_whole_game() } else { settings };
        Ok(Self { peer: peer.clone(), settings, rules: rules.clone(), tables })
    }

    fn player(&self) -> Result<DxpPlayer, Fault> {
        self.peer.open()?;
        Ok(DxpPlayer::new(self.peer.clone(), self.settings.clone(), self.tables))
    }
}

impl Entrant for DxpEntrant {
    fn name(&self) -> String {
        let DxpSettings { minutes, moves, name, .. } = &self.settings;
        let name = name.as_ref().map(|name| format!(",name={name}")).unwrap_or_default();
        format!("dxp:{},minutes={minutes},moves={moves}{name}", self.peer)
    }

    fn identity(&self) -> String {
        format!("{},version={}", self.name(), self.peer.state().name.as_deref().unwrap_or_default())
    }

    fn identify(&self, is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault> {
        if self.peer.state().name.is_some() { Ok(()) } else { self.player()?.ask_name(&self.rules, is_cancelled) }
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        Ok(Box::new(self.player()?))
    }

    fn check_opening(&self, opening: &Game) -> Result<(), Fault> {
        if !opening.position().counts_king_steps() {
            return Ok(());
        }
        let fen = opening.rules().fen(opening.position());
        Err(Fault::new(format!("DXP cannot carry the count of king steps in {fen}: use an opening without one")))
    }

    fn is_single(&self) -> bool {
        true
    }

    fn failure(&self) -> Option<Fault> {
        self.peer.state().lost.as_ref().map(|cause| Fault::new(format!("dxp:{} cannot play: {cause}", self.peer)))
    }
}
