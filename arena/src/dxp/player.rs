//! The initiator's side of the conversation.
//!
//! Our referee decides when a game is over. Whenever the engine's own game stops short of that, at its move limit or by
//! its own draw rules, it is asked for a new one from the position reached.

use std::time::{Duration, Instant};

use damzero_env::input::excerpt;
use damzero_env::{Game, Move};

use super::{Claim, DxpSettings, GameRequest, Link, LinkError, Message, Peer};
use crate::{Fault, Player};

/// A person has to start the engine the first time. Later, it is only given time to come back.
const FIRST_WAIT: Duration = Duration::from_secs(120);
const LATER_WAIT: Duration = Duration::from_secs(10);
/// Engines clear their tables before they accept.
const ACCEPT_TIMEOUT: Duration = Duration::from_secs(10);
/// What a move gets on top of the clock.
const SLACK: Duration = Duration::from_secs(3);

type Cancelled<'a> = &'a dyn Fn() -> bool;

pub(super) struct DxpPlayer {
    peer: Peer,
    settings: DxpSettings,
    sitting: Option<Sitting>,
    has_resigned: bool,
    /// What went wrong in its last move, if anything did.
    last_fault: Option<Fault>,
}

/// A game as the engine knows it, with us to move.
struct Sitting {
    link: Link,
    game: Game,
    moves: u32,
    clock: Duration,
}

impl DxpPlayer {
    pub(super) fn new(peer: Peer, settings: DxpSettings) -> Self {
        Self { peer, settings, sitting: None, has_resigned: false, last_fault: None }
    }

    /// Notes that no more games can be played.
    fn lose_peer(&self, fault: Fault, is_cancelled: Cancelled<'_>) -> Fault {
        if !is_cancelled() {
            let before = self.last_fault.as_ref().map(|last| format!("{last}, and then: ")).unwrap_or_default();
            self.peer.state().lost = Some(Fault::new(format!("{before}{fault}")));
        }
        fault
    }

    /// The idle connection if it is sound, or else a new one.
    fn connect(&self, is_cancelled: Cancelled<'_>) -> Result<Link, Fault> {
        let (idle, has_played) = {
            let mut state = self.peer.state();
            (state.link.take(), state.has_played)
        };
        if let Some(link) = idle.and_then(|mut link| (!has_played || !link.has_news()).then_some(link)) {
            return Ok(link);
        }
        let patience = self.settings.timeout.unwrap_or(if has_played { LATER_WAIT } else { FIRST_WAIT });
        self.peer.meet(patience, is_cancelled).map_err(|fault| self.lose_peer(fault, is_cancelled))
    }

    /// Asks for a game from this position, in which the engine is to move.
    fn begin(&self, game: &Game, is_cancelled: Cancelled<'_>) -> Result<Sitting, Fault> {
        let DxpSettings { minutes, moves, timeout, .. } = self.settings;
        let setup = Some(GameRequest::setup_of(game.rules(), game.position()));
        let follower = game.position().turn();
        let request =
            Message::Request(GameRequest { version: 1, name: "damzero".into(), follower, minutes, moves, setup });
        let ask = || {
            let mut link = self.connect(is_cancelled)?;
            link.last_chat = None;
            let answer =
                link.send(&request).and_then(|()| link.receive(timeout.unwrap_or(ACCEPT_TIMEOUT), is_cancelled));
            Ok::<_, Fault>((link, answer))
        };
        let has_played = self.peer.state().has_played;
        // Some engines hang up after each game, and a script may have tried the port before it started its engine.
        let (link, answer) = match ask()? {
            (_, Err(LinkError::HungUp)) => ask()?,
            asked => asked,
        };
        let fault = match answer {
            Ok(Message::Accept { code: 0, .. }) => {
                self.peer.state().has_played = true;
                let clock = Duration::from_secs_f64(60.0 * minutes);
                return Ok(Sitting { link, game: game.clone(), moves: 0, clock });
            }
            Ok(Message::Accept { code, .. }) => {
                let why = link.last_chat.map(|chat| format!(", saying {}", excerpt(&chat))).unwrap_or_default();
                let refusal = format!("it refused a game with code {code}{why}: try a whole number for minutes=");
                return Err(self.lose_peer(Fault::new(refusal), is_cancelled));
            }
            Ok(other) => format!("asked for a game, it sent {}", other.kind()),
            Err(error) => format!("asked for a game, {error}"),
        };
        if has_played {
            return Err(Fault::new(fault));
        }
        let advice = "check that it speaks DXP, and is set to follow and not to initiate";
        Err(self.lose_peer(Fault::new(format!("{fault}: {advice}")), is_cancelled))
    }

    /// The sitting in which the engine has been told of `game`'s last move, or else a new one.
    fn update(&mut self, game: &Game, is_cancelled: Cancelled<'_>) -> Result<Sitting, Fault> {
        let limit = self.settings.moves;
        let goes_on = |sitting: &mut Sitting| {
            let known = &sitting.game;
            let is_next = game.moves().split_last().is_some_and(|(_, before)| before == known.moves());
            is_next && game.start() == known.start() && (limit == 0 || sitting.moves < limit)
        };
        let (Some(mut sitting), Some(&ours)) = (self.sitting.take_if(goes_on), game.moves().last()) else {
            self.finish(Claim::Nothing);
            return self.begin(game, is_cancelled);
        };
        sitting.link.send(&Message::of_move(game.rules(), ours, Duration::ZERO))?;
        sitting.game.play(ours);
        Ok(sitting)
    }

    /// Ends the engine's game. The connection is kept if the engine confirms that.
    fn finish(&mut self, claim: Claim) {
        let Some(Sitting { mut link, .. }) = self.sitting.take() else { return };
        let deadline = Instant::now() + self.settings.timeout.unwrap_or(SLACK).min(SLACK);
        let mut answer = link.send(&Message::End { claim, is_last: false }).map(|()| None);
        // A late move may still be on its way.
        while matches!(answer, Ok(None | Some(Message::Move { .. }))) && Instant::now() < deadline {
            answer = link.receive(deadline.saturating_duration_since(Instant::now()), &|| false).map(Some);
        }
        if matches!(answer, Ok(Some(Message::End { is_last: false, .. }))) {
            self.peer.state().link = Some(link);
        }
    }

    /// The engine's move, or `None` if it ended its game without resigning.
    fn ask(&mut self, game: &Game, is_cancelled: Cancelled<'_>) -> Result<Option<Move>, Fault> {
        let mut sitting = self.update(game, is_cancelled)?;
        let started = Instant::now();
        let answer = sitting.link.receive(self.settings.timeout.unwrap_or(sitting.clock + SLACK), is_cancelled);
        sitting.clock = sitting.clock.saturating_sub(started.elapsed());
        if let Ok(Message::End { claim, is_last }) = answer {
            let answered = sitting.link.send(&Message::End { claim: Claim::Nothing, is_last });
            self.peer.state().link = (answered.is_ok() && !is_last).then_some(sitting.link);
            self.has_resigned = claim == Claim::Loss;
            return if self.has_resigned { Err(Fault::new("it resigned")) } else { Ok(None) };
        }
        let sitting = self.sitting.insert(sitting);
        let played = match answer? {
            Message::Move { squares, .. } => Message::legal_move(game, &squares)?,
            other => return Err(Fault::new(format!("it sent {} in place of a move", other.kind()))),
        };
        sitting.game.play(played);
        sitting.moves += 1;
        Ok(Some(played))
    }
}

impl Player for DxpPlayer {
    fn new_game(&mut self, _: u64, is_cancelled: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.finish(Claim::Nothing);
        let link = self.connect(is_cancelled)?;
        self.peer.state().link = Some(link);
        Ok(())
    }

    fn choose(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        self.has_resigned = false;
        let played = (0..2).find_map(|_| self.ask(game, is_cancelled).transpose()).unwrap_or_else(|| {
            Err(Fault::new(format!("it ends the game instead of moving in {}", game.rules().fen(game.position()))))
        });
        self.last_fault = played.clone().err();
        played
    }

    fn has_resigned(&self) -> bool {
        self.has_resigned
    }

    fn end_game(&mut self, game: &Game) {
        let ours = self.sitting.as_ref().map(|sitting| sitting.game.position().turn());
        self.finish(ours.map_or(Claim::Nothing, |side| Claim::of(game, side)));
    }
}
