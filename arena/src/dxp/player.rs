//! The initiator's side of the conversation.
//!
//! Our referee decides when a game is over. Whenever the engine's own game stops short of that, at its move limit or by
//! its own draw rules, it is asked for a new one from the position reached. If it ends that one too, it
//! has declared the result.

use std::time::{Duration, Instant};

use damzero_env::input::excerpt;
use damzero_env::{Game, Move, Rules, Side};

use super::{Claim, DxpSettings, GameRequest, Link, LinkError, Message, Peer, TableSource, ending};
use crate::clock::Clock;
use crate::{Fault, Player, Ruling};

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
    tables: TableSource,
    ruling: Option<Ruling>,
    /// What went wrong in its last move, if anything did.
    last_fault: Option<Fault>,
}

/// A game as the engine knows it, with us to move.
struct Sitting {
    link: Link,
    game: Game,
    /// The same from the position of the request, which has no count of king steps.
    told: Game,
    moves: u32,
    clock: Clock,
}

enum Answer {
    Move(Move),
    End(Claim),
}

impl DxpPlayer {
    pub(super) fn new(peer: Peer, settings: DxpSettings, tables: TableSource) -> Self {
        Self { peer, settings, sitting: None, tables, ruling: None, last_fault: None }
    }

    /// An engine gives its name only as it accepts a game. So this begins one with us to move, and ends it.
    pub(super) fn ask_name(&mut self, rules: &Rules, is_cancelled: Cancelled<'_>) -> Result<(), Fault> {
        self.sitting = Some(self.begin(&Game::new(rules, rules.start()), !rules.start().turn(), is_cancelled)?);
        self.finish(Claim::Nothing);
        Ok(())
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
            (state.link.take(), state.name.is_some())
        };
        if let Some(link) = idle.and_then(|mut link| (!has_played || !link.has_news()).then_some(link)) {
            return Ok(link);
        }
        let patience = self.settings.timeout.unwrap_or(if has_played { LATER_WAIT } else { FIRST_WAIT });
        self.peer.meet(patience, is_cancelled).map_err(|fault| self.lose_peer(fault, is_cancelled))
    }

    /// Asks for a game from this position, in which the engine plays `follower`.
    fn begin(&self, game: &Game, follower: Side, is_cancelled: Cancelled<'_>) -> Result<Sitting, Fault> {
        let DxpSettings { minutes, moves, timeout, .. } = self.settings;
        let setup = Some(GameRequest::setup_of(game.rules(), game.position()));
        let request = GameRequest { version: 1, name: "damzero".into(), follower, minutes, moves, setup };
        let told = request.game(game.rules())?;
        let request = Message::Request(request);
        let ask = || {
            let mut link = self.connect(is_cancelled)?;
            link.last_chat = None;
            let answer =
                link.send(&request).and_then(|()| link.receive(timeout.unwrap_or(ACCEPT_TIMEOUT), is_cancelled));
            Ok::<_, Fault>((link, answer))
        };
        let has_played = self.peer.state().name.is_some();
        // Some engines hang up after each game, and a script may have tried the port before it started its engine.
        let (link, answer) = match ask()? {
            (_, Err(LinkError::HungUp)) => ask()?,
            asked => asked,
        };
        let fault = match answer {
            Ok(Message::Accept { code: 0, name }) => {
                let known = self.peer.state().name.get_or_insert(name.clone()).clone();
                if known != name {
                    let change = format!("{} has taken the place of {}", excerpt(&name), excerpt(&known));
                    return Err(self.lose_peer(Fault::new(change), is_cancelled));
                }
                let mut clock = Clock::default();
                clock.give(Duration::from_secs_f64(60.0 * minutes));
                return Ok(Sitting { link, game: game.clone(), told, moves: 0, clock });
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
            return self.begin(game, game.position().turn(), is_cancelled);
        };
        sitting.link.send(&Message::of_move(game.rules(), ours, Duration::ZERO)).map_err(Fault::new)?;
        sitting.game.play(ours);
        sitting.told.play(ours);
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

    /// The engine's move, or what it claimed as it ended its game.
    fn ask(&mut self, game: &Game, is_cancelled: Cancelled<'_>) -> Result<Answer, Fault> {
        let mut sitting = self.update(game, is_cancelled)?;
        let started = Instant::now();
        let answer = sitting.link.receive(self.settings.timeout.unwrap_or(sitting.clock.left() + SLACK), is_cancelled);
        if let Ok(Message::End { claim, is_last }) = answer {
            let answered = sitting.link.send(&Message::End { claim: Claim::Nothing, is_last });
            self.peer.state().link = (answered.is_ok() && !is_last).then_some(sitting.link);
            return Ok(Answer::End(claim));
        }
        let sitting = self.sitting.insert(sitting);
        let squares = match answer.map_err(Fault::new)? {
            Message::Move { squares, .. } => squares,
            other => return Err(Fault::new(format!("it sent {} in place of a move", other.kind()))),
        };
        sitting.clock.spend(started.elapsed())?;
        let played = Message::legal_move(game, &squares);
        if played.is_err() && Message::legal_move(&sitting.told, &squares).is_ok() {
            let cause = "it ended a game early, and DXP cannot carry the count of king steps into the next: use Hub";
            return Err(self.lose_peer(Fault::new(cause), is_cancelled));
        }
        let played = played?;
        sitting.game.play(played);
        sitting.told.play(played);
        sitting.moves += 1;
        Ok(Answer::Move(played))
    }

    fn play(&mut self, game: &Game, is_cancelled: Cancelled<'_>) -> Result<Move, Fault> {
        let answer = match self.ask(game, is_cancelled)? {
            Answer::End(claim) if claim != Claim::Loss => self.ask(game, is_cancelled)?,
            first => first,
        };
        match answer {
            Answer::Move(played) => Ok(played),
            Answer::End(claim) => {
                self.ruling = ending::rule(claim, game, self.tables);
                Err(Fault::new(format!("it ends the game instead of moving in {}", game.rules().fen(game.position()))))
            }
        }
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
        self.ruling = None;
        let played = self.play(game, is_cancelled);
        self.last_fault = played.clone().err();
        played
    }

    fn ruling(&self) -> Option<Ruling> {
        self.ruling
    }

    fn end_game(&mut self, game: &Game) {
        let ours = self.sitting.as_ref().map(|sitting| sitting.game.position().turn());
        self.finish(ours.map_or(Claim::Nothing, |side| Claim::of(game, side)));
    }
}
