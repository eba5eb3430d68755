//! An engine at the other end of a connection, as a competitor.

use damzero_env::Rules;
use damzero_env::input::check_range;

use super::player::DxpPlayer;
use super::{DxpSettings, Peer, check_board};
use crate::{Entrant, Fault, Player};

/// `dxp:ADDRESS`: an engine that follows our requests for games. It reports neither work nor scores.
///
/// An engine that plays an illegal move, sends nonsense, stalls or hangs up forfeits the game. If it then
/// cannot be reached again, the match ends.
#[derive(Clone, Debug)]
pub struct DxpEntrant {
    peer: Peer,
    settings: DxpSettings,
}

impl DxpEntrant {
    /// DXP does not name the rules, so the engine must be set up for them.
    pub fn new(peer: &Peer, rules: &Rules, settings: DxpSettings) -> Result<Self, Fault> {
        check_board(rules)?;
        check_range("moves", settings.moves, 0..=999).map_err(Fault::new)?;
        Ok(Self { peer: peer.clone(), settings })
    }
}

impl Entrant for DxpEntrant {
    fn name(&self) -> String {
        let DxpSettings { minutes, moves, name, .. } = &self.settings;
        let name = name.as_ref().map(|name| format!(",name={name}")).unwrap_or_default();
        format!("dxp:{},minutes={minutes},moves={moves}{name}", self.peer)
    }

    fn identity(&self) -> String {
        self.name()
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        self.peer.open()?;
        Ok(Box::new(DxpPlayer::new(self.peer.clone(), self.settings.clone())))
    }

    fn is_single(&self) -> bool {
        true
    }

    fn failure(&self) -> Option<Fault> {
        self.peer.state().lost.as_ref().map(|cause| Fault::new(format!("dxp:{} cannot play: {cause}", self.peer)))
    }
}
