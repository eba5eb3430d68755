//! The follower's side of DXP: a bot that plays the games that another program asks for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use damzero_arena::dxp::{Claim, GameRequest, Message, check_board};
use damzero_env::input::excerpt;
use damzero_env::{Game, Move, Rules};
use damzero_models::Network;
use damzero_search::{Engine, Limits};

use crate::casual::{self, fresh_seed};
use crate::endgames::wants_usual_tables;
use crate::hub::clock_allowance;
use crate::{BotPlayer, Host, PlayError, Result, verdict};

const NAME: &str = concat!("damzero ", env!("CARGO_PKG_VERSION"));
/// The codes that refuse a game.
const WRONG_VERSION: u8 = 1;
const CANNOT_PLAY: u8 = 2;

pub struct Follower {
    player: BotPlayer,
    rules: Rules,
    limits: Option<Limits>,
    host: Arc<dyn Host>,
    sitting: Option<Sitting>,
    /// Whether an end that we sent is still to be answered.
    awaits_end: bool,
}

struct Sitting {
    request: GameRequest,
    game: Game,
    engine: Engine<Network>,
    used: Duration,
}

#[derive(Default)]
pub struct Step {
    pub answer: Option<Message>,
    /// A line for a person, on a game that has ended or was refused.
    pub news: Option<String>,
    /// Whether the other program wants no more games.
    pub is_last: bool,
}

impl Follower {
    /// The limits of the player's options, or else of `flags`, cap each move within the game's clock.
    pub fn new(player: BotPlayer, rules: Rules, flags: Option<Limits>, host: Arc<dyn Host>) -> Result<Self> {
        check_board(&rules).map_err(PlayError::bad_input)?;
        let player = player.varied();
        Ok(Self { limits: player.own_limits.or(flags), player, rules, host, sitting: None, awaits_end: false })
    }

    pub fn fresh(&self) -> Self {
        let Self { player, rules, limits, host, .. } = self;
        let (player, rules, host) = (player.clone(), rules.clone(), host.clone());
        Self { player, rules, limits: *limits, host, sitting: None, awaits_end: false }
    }

    /// The other side's whole clock, which is zero between games.
    pub fn clock(&self) -> Duration {
        self.sitting.as_ref().map(Sitting::clock).unwrap_or_default()
    }

    pub fn is_in_game(&self) -> bool {
        self.sitting.is_some()
    }

    pub fn is_to_move(&self) -> bool {
        self.sitting.as_ref().is_some_and(|sitting| sitting.game.position().turn() == sitting.request.follower)
    }

    pub fn hear(&mut self, message: Message) -> Step {
        let is_their_turn = !self.is_to_move();
        match (message, &mut self.sitting) {
            (Message::Request(request), _) => self.begin(request),
            (Message::End { claim, is_last }, _) => {
                let answer =
                    (!std::mem::take(&mut self.awaits_end)).then_some(Message::End { claim: Claim::Nothing, is_last });
                let how = match claim {
                    Claim::Nothing => "It ended the game.",
                    Claim::Loss => "It resigned.",
                    Claim::Draw => "It claimed a draw.",
                    Claim::Win => "It claimed a win.",
                };
                Step { answer, news: self.sitting.take().map(|sitting| sitting.summary(how)), is_last }
            }
            (Message::Move { squares, .. }, Some(Sitting { game, .. })) if is_their_turn => {
                match Message::legal_move(game, &squares) {
                    Ok(played) => {
                        game.play(played);
                        Step::default()
                    }
                    Err(fault) => self.forfeit(&fault.to_string()),
                }
            }
            (other, _) => self.forfeit(&format!("it sent {} out of turn", other.kind())),
        }
    }

    /// Ends the game, if there is one, because of the other side's fault.
    pub fn forfeit(&mut self, fault: &str) -> Step {
        let step = self.end(Claim::Win, &format!("It forfeits: {fault}."));
        step.unwrap_or_else(|| Step { news: Some(format!("Between games, {fault}.")), ..Step::default() })
    }

    /// Moves, or announces the end. Nothing happens if `is_interrupted` turns true during the search.
    pub fn take_turn(&mut self, is_interrupted: &mut dyn FnMut() -> bool) -> Step {
        let Some(mut sitting) = self.sitting.take() else { return Step::default() };
        let claim = Claim::of(&sitting.game, sitting.request.follower);
        if claim != Claim::Nothing || sitting.moves_left() == Some(0) {
            self.sitting = Some(sitting);
            let how = if claim == Claim::Draw { "Drawn for lack of progress." } else { "The move limit was reached." };
            return self.end(claim, how).unwrap_or_default();
        }
        let started = Instant::now();
        if wants_usual_tables(&self.player) {
            sitting.engine = sitting.engine.with_endgames(self.host.usual_tables(&self.rules, Duration::ZERO));
        }
        let unclocked = sitting.clock().is_zero().then(|| casual::limits(&self.player, None));
        let chosen = sitting.think(self.limits.or(unclocked).unwrap_or_default(), is_interrupted);
        sitting.used += started.elapsed();
        chosen.inspect(|&played| sitting.game.play(played));
        self.sitting = Some(sitting);
        Step {
            answer: chosen.map(|played| Message::of_move(&self.rules, played, started.elapsed())),
            ..Step::default()
        }
    }

    fn begin(&mut self, request: GameRequest) -> Step {
        let name = format!("{NAME} {}", self.player.signature(self.limits));
        let accept = |code| Some(Message::Accept { name: name.clone(), code });
        let refuse = |code, why: String| {
            let news = Some(format!("Refused a game with {}: {why}.", excerpt(&request.name)));
            Step { answer: accept(code), news, is_last: false }
        };
        let game = match request.game(&self.rules) {
            _ if request.version != 1 => {
                return refuse(WRONG_VERSION, format!("it speaks version {}", request.version));
            }
            Err(fault) => return refuse(CANNOT_PLAY, fault.to_string()),
            Ok(game) => game,
        };
        let mut engine = self.player.engine();
        engine.new_game(fresh_seed());
        self.awaits_end = false;
        let abandoned = self.sitting.replace(Sitting { request, game, engine, used: Duration::ZERO });
        Step { answer: accept(0), news: abandoned.map(|old| old.summary("It asked for a new game.")), is_last: false }
    }

    fn end(&mut self, claim: Claim, how: &str) -> Option<Step> {
        let news = Some(self.sitting.take()?.summary(how));
        self.awaits_end = true;
        Some(Step { answer: Some(Message::End { claim, is_last: false }), news, is_last: false })
    }
}

impl Sitting {
    fn clock(&self) -> Duration {
        Duration::from_secs_f64(60.0 * self.request.minutes)
    }

    fn moves_left(&self) -> Option<u32> {
        (self.request.moves > 0).then(|| self.request.moves.saturating_sub(self.game.moves().len() as u32 / 2))
    }

    fn think(&mut self, limits: Limits, is_interrupted: &mut dyn FnMut() -> bool) -> Option<Move> {
        if let [forced] = self.game.legal_moves()[..] {
            return Some(forced);
        }
        let left = Some(self.clock()).filter(|clock| !clock.is_zero()).map(|clock| clock.saturating_sub(self.used));
        let mut allowance = left.and_then(|left| clock_allowance(&self.game, left, self.moves_left()));
        let started = Instant::now();
        let mut was_interrupted = false;
        let analysis = self.engine.analyze_while(&self.game, limits, |report| {
            was_interrupted = is_interrupted();
            !was_interrupted && allowance.as_mut().is_none_or(|time| time.covers(started.elapsed(), report))
        });
        analysis.chosen.filter(|_| !was_interrupted)
    }

    /// `how` it ended, unless the rules say so.
    fn summary(&self, how: &str) -> String {
        let side = self.request.follower;
        let how = verdict(&self.game).unwrap_or_else(|| how.to_owned());
        format!("As {side} against {}, after {} plies: {how}", excerpt(&self.request.name), self.game.moves().len())
    }
}
