use std::io::{BufRead, BufReader, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use damzero_arena::hub::{Dialect, Line};
use damzero_env::{Game, RULE_SETS, Rules, seeded};
use rand::seq::IndexedRandom;

use crate::support::{Lab, Running, own_engine};

/// Only turns a hang into a failure.
const WATCHDOG: Duration = Duration::from_secs(120);
const START: &str = "Wbbbbbbbbbbbbbbbbbbbbeeeeeeeeeewwwwwwwwwwwwwwwwwwww";
const SMALL_START: &str = "Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww";

pub struct Client {
    process: Running,
    lines: Receiver<String>,
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || BufReader::new(stdout).lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { process: Running(child), lines }
    }

    fn of(lab: &Lab, flags: &str) -> Self {
        Self::start(lab.command(&format!("hub {flags}")))
    }

    /// Sends lines separated by `; `, and gives what comes back up to the line with the command `last`.
    pub fn ask(&mut self, lines: &str, last: &str) -> Vec<Line> {
        self.send(lines.replace("; ", "\n").as_bytes());
        let mut heard: Vec<Line> = Vec::new();
        while heard.last().is_none_or(|line| line.command() != last) {
            let line = self.lines.recv_timeout(WATCHDOG);
            heard.push(Line::parse(&line.unwrap_or_else(|_| panic!("no {last} after {lines}: {heard:?}"))));
        }
        heard
    }

    fn send(&mut self, line: &[u8]) {
        self.process.0.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// The last `info` of a search and its `done`.
    pub fn search(&mut self, lines: &str) -> (Line, Line) {
        let heard = self.ask(lines, "done");
        let [.., info, done] = heard.as_slice() else { panic!("{lines}: {heard:?}") };
        assert_eq!(count(&heard, "info"), heard.len() - 1, "{lines}: {heard:?}");
        (info.clone(), done.clone())
    }

    fn best(&mut self, lines: &str) -> String {
        self.search(&format!("{lines}; level nodes=20; go think")).1.get("move").unwrap().to_owned()
    }

    pub fn nodes(&mut self, lines: &str) -> u64 {
        self.search(lines).0.get("nodes").unwrap().parse().unwrap()
    }

    fn score(&mut self, lines: &str) -> f32 {
        self.search(lines).0.get("score").unwrap().parse().unwrap()
    }

    /// Ends the input, and gives the exit code and the remaining lines.
    fn finish(mut self) -> (i32, Vec<Line>) {
        drop(self.process.0.stdin.take());
        let rest = std::iter::from_fn(|| match self.lines.recv_timeout(WATCHDOG) {
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("it did not exit"),
            line => line.ok().map(|line| Line::parse(&line)),
        });
        let rest = rest.collect();
        (self.process.0.wait().unwrap().code().unwrap(), rest)
    }
}

fn count(lines: &[Line], command: &str) -> usize {
    lines.iter().filter(|line| line.command() == command).count()
}

pub fn declared<'a>(greeting: &'a [Line], name: &str, key: &str) -> &'a str {
    greeting.iter().find(|line| line.get("name") == Some(name)).and_then(|line| line.get(key)).unwrap()
}

/// A 10x10 position from its turn and its pieces.
fn position(turn: char, pieces: &[(usize, char)]) -> String {
    let letter = |square| pieces.iter().find(|piece| piece.0 == square).map_or('e', |piece| piece.1);
    format!("pos pos={turn}{}", (1..=50).map(letter).collect::<String>())
}

#[test]
fn the_greeting_shows_the_options_and_accepts_its_own_values() {
    let mut client = Client::of(&Lab::new(), "--bot builtin,level=4,variety=0.25 --variant checkers");
    let greeting = client.ask("hub", "wait");
    assert_eq!(greeting[0].get("name"), Some("damzero"));
    let values = ["variant", "level", "variety"].map(|name| declared(&greeting, name, "value"));
    assert_eq!(values, ["english", "4", "0.25"]);
    assert_eq!(declared(&greeting, "variant", "values").split(' ').count(), RULE_SETS.len());
    for param in greeting.iter().filter(|line| line.command() == "param") {
        let choices = ["min", "max", "values", "value"].into_iter().filter_map(|key| param.get(key));
        for value in choices.flat_map(str::split_whitespace) {
            let set = format!("set-param name={} value={value}", param.get("name").unwrap());
            assert_eq!(client.ask(&format!("{set}; init"), "ready").len(), 1, "{set}");
        }
    }
    assert_eq!(client.ask("hub", "wait"), greeting);
}

#[test]
fn more_endgame_pieces_than_the_board_allows_count_as_the_most() {
    let lab = Lab::new();
    let mut client = Client::of(&lab, "");
    assert_eq!(client.ask("set-param name=endgames value=5; init", "ready").len(), 1);
    assert_eq!(declared(&client.ask("hub", "wait"), "endgames", "value"), "4");
}

#[test]
fn sending_back_the_declared_endgames_keeps_the_engine_as_it_is() {
    let lab = Lab::new();
    let mut client = Client::of(&lab, "");
    client.ask("init; set-param name=endgames value=4; set-param name=variant value=canadian", "ready");
    assert_eq!(declared(&client.ask("hub", "wait"), "endgames", "value"), "3");
}

#[test]
fn every_form_of_level_ends_by_itself() {
    let lab = Lab::new();
    for search in ["mcts", "alphabeta"] {
        let mut client = Client::of(&lab, &format!("--bot builtin,search={search}"));
        assert!(client.nodes("go think") > 100, "the bot's own limit applies");
        assert!((300..400).contains(&client.nodes("new-game; level nodes=300; go think")));
        assert!((300..400).contains(&client.nodes("new-game; go analyze")), "a level lasts");
        assert!((50..150).contains(&client.nodes("level nodes=50; level move-time=1000; go think")));
        let levels =
            "depth=3,move-time=0.01,move-time=0,time=0.2,time=0,time=-1 inc=1.1,time=-9,moves=3 time=0.1 inc=0";
        for level in levels.split(',') {
            let (info, done) = client.search(&format!("pos pos={START} moves=32-28; level {level}; go think"));
            assert_eq!(info.get("pv").unwrap().split(' ').next(), done.get("move"), "{level}");
            assert!(info.get("score").unwrap().parse::<f64>().unwrap().abs() < 20.0);
        }
    }
    let mut capped = Client::of(&lab, "--bot builtin,nodes=40");
    assert!(capped.nodes("level time=100000; go think") < 100);
    assert!(capped.nodes("level nodes=500; go analyze") >= 500);
}

#[test]
fn each_go_gets_one_done_however_it_is_interrupted() {
    let mut client = Client::of(&Lab::new(), "");
    for go in ["level infinite; go think", "level infinite; go analyze", "level time=1e9; go ponder"] {
        assert_eq!(count(&client.ask(go, "info"), "done"), 0);
        assert_eq!(count(&client.ask("ping", "pong"), "done"), 0, "{go} goes on after ping");
        assert!(client.search("stop").1.has("move"));
        assert_eq!(client.ask("stop; ponder-hit; ping", "pong").len(), 1);
    }
    assert!(client.search("level time=0.5; go ponder; ponder-hit").1.has("ponder"));
    assert!(!client.search("set-param name=ponder value=false; go think").1.has("ponder"));
    client.send(b"level infinite\ngo analyze\npos moves=32-28\ngo analyze\ngo ponder\nstop\ngo analyze");
    let (code, rest) = client.finish();
    assert_eq!((code, count(&rest, "done")), (0, 4));

    let mut client = Client::of(&Lab::new(), "");
    assert!(client.search("level move-time=1e6; go think; quit").1.has("move"));
    assert!(client.process.0.wait().unwrap().success());
}

#[test]
fn forced_results_are_scored_and_never_pondered_past() {
    let mut client = Client::of(&Lab::new(), "");
    let (info, done) = client.search(&format!("{}; level infinite; go think", position('W', &[(28, 'w'), (23, 'b')])));
    assert_eq!((info.get("score"), done.to_string().as_str()), (Some("99.99"), "done move=28x19x23"));
    let (info, done) = client.search(&format!("{}; go think", position('W', &[(46, 'w'), (36, 'b'), (37, 'b')])));
    assert_eq!((info.get("score"), done.to_string().as_str()), (Some("-99.98"), "done move=46-41"));
    let heard = client.ask(&format!("{}; go think", position('W', &[(23, 'b')])), "done");
    assert!(heard[0].get("message").unwrap().contains("no legal move") && !heard[1].has("move"));
}

#[test]
fn the_tree_is_kept_for_a_client_that_sends_no_history() {
    let bare = "pos pos=Bbbbbbbbbbbbbbbbbbbbbeeeeeeeweewewwwwwwwwwwwwwwwwww";
    let second_search = |between: &str| {
        let mut client = Client::of(&Lab::new(), "--bot builtin,variety=0");
        client.search("level nodes=5000; go think");
        let (info, _) = client.search(&format!("{between}; level nodes=1; go think"));
        ["score", "pv"].map(|key| info.get(key).map(str::to_owned))
    };
    assert_eq!(second_search(bare), second_search("pos moves=32-28"));
    assert_ne!(second_search(bare), second_search(&format!("new-game; {bare}")));
}

#[test]
fn the_numberings_of_8x8_are_told_apart() {
    let lab = Lab::new();
    let mut english = Client::of(&lab, "--variant english");
    assert_eq!(english.best("pos pos=BeeBeeeeeeeeeeebeeeweeeeeeeeeeeew"), "18x9x14");
    let unturned = english.best(&format!("pos pos={}", SMALL_START.replace('W', "B")));
    assert!(["9-", "10-", "11-", "12-"].iter().any(|from| unturned.starts_with(from)), "{unturned}");

    let capture = "pos pos=WbeeeeeeeeeeeeeeeebeeeweeeeeWeeee";
    for (hint, expected) in [
        ("new-game", "10x19x14"),
        ("set-param name=numbering value=standard", "22x15x18"),
        ("set-param name=initial-time value=60", "22x15x18"),
        ("set-param name=numbering value=from-a1; set-param name=initial-time value=60", "10x19x14"),
        (&format!("pos pos={SMALL_START} moves=22-18"), "22x15x18"),
        (&format!("pos pos={SMALL_START} moves=10-14"), "10x19x14"),
    ] {
        let mut russian = Client::of(&lab, "");
        let best = russian.best(&format!("set-param name=variant value=russian; {hint}; {capture}"));
        assert_eq!(best, expected, "{hint}");
    }
}

#[test]
fn openings_differ_by_game_unless_a_seed_or_a_match_repeats_them() {
    let lab = Lab::new();
    let openings = |seed: u32| {
        let mut client = Client::of(&lab, "--bot builtin,endgames=0");
        client.ask(&format!("set-param name=seed value={seed}; init"), "ready");
        (0..30).map(|_| client.search("new-game; level nodes=1000; go think").1).collect::<Vec<_>>()
    };
    let engine = own_engine("nodes=30,param.endgames=0,param.variety=1");
    assert_eq!(lab.games_of(&engine, ""), lab.games_of(&engine, ""));
    assert_eq!(openings(7), openings(7));
    assert_ne!(openings(7), openings(8));
    assert_ne!(openings(0), openings(0));
}

#[test]
fn malformed_lines_are_survived() {
    let mut client = Client::of(&Lab::new(), "");
    let long = format!("pos pos={START} moves=\"{}32-28\"", " ".repeat(2 << 20));
    let bad_start = format!("pos pos={}", START.replacen('b', "w", 1));
    for pos in ["pos pos=W", "pos pos=", "pos moves=\"32-28 32-28", "pos moves=0-0", "pos pos=Wé", &bad_start, &long] {
        let heard = client.ask(&format!("{pos}; level nodes=5; go think"), "done");
        assert_eq!((count(&heard, "error"), heard[1].to_string().as_str()), (1, "done"), "{pos:.80}");
    }
    for line in ["level time=nan", "level depth", "set-param name=level value=99", "set-param name=memory"] {
        assert_eq!(count(&client.ask(&format!("{line}; pos; go think"), "done"), "error"), 1, "{line}");
    }
    for noise in [&b""[..], b"\xff\xfe\0\x80", b"\"", b"=", b"set-param", b"set-param name=tt-size value=a b", b"GO"] {
        client.send(noise);
    }
    assert!(client.search("\u{feff}pos moves=32-28\r; level nodes=-4 depth=1e99 colour=red\r; go\r").1.has("move"));
    let (code, rest) = client.finish();
    assert_eq!((code, rest.len()), (0, 0));
}

#[test]
fn a_variant_without_a_bot_is_explained_and_ends_the_engine() {
    let lab = Lab::after("train smoke --variant international-giveaway --generations 1 --out run");
    for (flags, variant, word) in [
        ("--bot run", "frisian", "train --variant frisian"),
        ("", "turkish", "no such rule set"),
        ("--bot run", "normal", "This engine plays losing"),
    ] {
        let mut client = Client::of(&lab, flags);
        let heard = client.ask(&format!("set-param name=variant value={variant}; init"), "error");
        assert!(heard[0].get("message").unwrap().contains(word), "{heard:?}");
        assert_eq!(client.process.0.wait().unwrap().code(), Some(2));
    }
    let mut client = Client::of(&lab, "--bot run");
    let capture = position('W', &[(28, 'w'), (23, 'b')]);
    let (info, _) = client.search(&format!("set-param name=variant value=losing; {capture}; go think"));
    assert_eq!(info.get("score"), Some("-99.99"));
    lab.refuses("hub --bot random", &["a network is needed"]);
}

#[test]
fn scans_names_choose_their_games() {
    let mut client = Client::of(&Lab::new(), "--bot builtin,endgames=0");
    for (variant, pieces, best, score) in [
        ("frisian", &[(28, 'w'), (27, 'b')][..], "28x26x27", "99.99"),
        ("killer", &[(46, 'W'), (28, 'B')], "46x23x28", "99.99"),
        ("bt", &[(6, 'w'), (45, 'b')], "6-1", "99.99"),
        ("losing", &[(28, 'w'), (23, 'b')], "28x19x23", "-99.99"),
    ] {
        let lines = format!("set-param name=variant value={variant}; {}; go think", position('W', pieces));
        let (info, done) = client.search(&lines);
        assert_eq!((done.get("move"), info.get("score")), (Some(best), Some(score)), "{variant}");
    }
}

#[test]
fn our_client_plays_our_engine_in_every_rule_set() {
    let lab = Lab::new();
    for variant in RULE_SETS {
        let line = format!("eval {} random --variant {variant} --games 2 --threads 1", own_engine("nodes=30"));
        let result = lab.json(&line);
        assert!(result["games"] == 2 && result["forfeits"] == 0, "{variant}: {result}");
    }
}

#[test]
fn an_outside_engine_gets_no_position_with_a_count_of_king_steps() {
    let lab = Lab::new();
    let engine = own_engine("nodes=30");
    lab.write("counted.txt", "W:W36,K37:B1,2,15:+0+337\n");
    lab.refuses(&format!("eval {engine} random --variant frisian --openings counted.txt"), &["+0+337", "as moves"]);
    assert_eq!(lab.json(&format!("accuracy {engine} --variant frisian --positions 100 --threads 1"))["forfeits"], 0);
}

#[test]
fn a_step_back_gets_the_answer_of_a_first_visit() {
    let (lab, position) = (Lab::new(), "pos pos=WeeBBBbeeeeeeeebbeeeeeeeebeeeeeeeeewweeeeeeeeeeeeeW");
    for mode in ["analyze", "think"] {
        let mut client = Client::of(&lab, "--bot builtin,endgames=0");
        let mut score = |moves: &str| client.score(&format!("{position} {moves}; level nodes=2000; go {mode}"));
        let (first, _, again) = (score(""), score("moves=\"50-45 4-9\""), score(""));
        assert!(first < -2.0 && again < -2.0, "{mode}: {first}, then {again}");
    }
}

#[test]
fn unknown_arguments_are_ignored_but_no_part_of_a_game_is() {
    let lab = Lab::new();
    let mut client =
        Client::of(&lab, "--book=my book.bin --variant international --bot=builtin,endgames=0 --tt-size 24");
    let position = format!("B{}b{}w{}", "e".repeat(22), "e".repeat(4), "e".repeat(22));
    for line in ["pos pos = P", "pos pos= P colour=red", "pos pos =P quickly", "pos pos=P board=10x10 date=2024-01-02"]
    {
        assert_eq!(client.best(&line.replace('P', &position)), "23x32x28", "{line}");
    }
    for line in [
        "pos P",
        "pos position=P",
        "pos fen=B:W28:B23",
        "pos pos",
        "pos moves=32-28 19-23",
        "pos pos=P move=23x32",
        "pos mvs=\"32-28 19-23\"",
        "pos moves \"32-28\"",
        "pos moves=32-28 moves=31-27",
    ] {
        let heard = client.ask(&format!("{}; go think", line.replace('P', &position)), "done");
        assert!(heard[0].command() == "error" && heard[1].get("move").is_none(), "{line}: {heard:?}");
    }
}

#[test]
fn stray_words_and_short_flags_get_only_a_warning() {
    let lab = Lab::new();
    for (arguments, unknown) in
        [("foo", "foo"), ("-x", "-x"), ("--variant russian foo --bot builtin", "foo"), ("--bot=builtin -t 4", "-t")]
    {
        let (greeting, warnings) = lab.converse(&format!("hub {arguments}"), "hub\nquit\n");
        assert!(greeting.starts_with("id "), "{arguments}");
        assert_eq!(warnings.trim(), format!("warning: ignored the unknown argument {unknown}"));
    }
    assert!(lab.ok("hub -h").contains("Usage"));
}

/// The `pos` line of a game of random king moves that offer no capture.
fn quiet_game(rules: &Rules, fen: &str, plies: usize) -> String {
    let mut game = Game::new(rules, rules.parse_fen(fen).unwrap());
    let mut random = seeded(&[1]);
    while game.moves().len() < plies {
        let mut next = game.clone();
        next.play(*game.legal_moves().choose(&mut random).unwrap());
        if !rules.can_capture(next.position()) && next.outcome().is_none() {
            game = next;
        }
    }
    Dialect::Standard.game_line(&game).to_string()
}

/// Each game is drawn on the next ply by the engine's own counts, but not by those of the server.
#[test]
fn lidraughts_bot_gets_the_draw_counts_of_its_server() {
    let lab = Lab::new();
    let server_score = |variant: &str, setup: &str, fen: &str, plies: usize| {
        let game = quiet_game(&damzero::load_rules(variant).unwrap(), fen, plies);
        let [own, server] = ["move-overhead", "initial-time"].map(|parameter| {
            let lines = format!("{setup}; set-param name={parameter} value=60; {game}; level nodes=3000; go analyze");
            Client::of(&lab, &format!("--variant {variant} --bot builtin,endgames=0")).score(&lines)
        });
        assert_eq!(own, 0.0, "{variant}");
        server
    };
    let losing = "set-param name=variant value=losing";
    assert!(server_score("international-giveaway", losing, "W:WK46:BK1,K2,K3,K4", 49).abs() > 0.5);
    // Two kings are lost against five.
    let standard = "set-param name=numbering value=standard";
    assert!(server_score("russian", standard, "W:WKa1,Kc1,Ke1,Kg1,Ka3:BKb8,Kd8", 29) < -0.5);
}

#[test]
fn on_lidraughts_a_king_on_the_long_diagonal_draws_after_ten_plies() {
    let lab = Lab::new();
    let mut client = Client::of(&lab, "--variant russian --bot builtin,endgames=0");
    // White has kings on g1 and e1 and a man on h4, and the black king has been on h8 or g7 for nine plies.
    let game = "pos pos=WeeeBeeeeeeeeeeeeeeeweeeeeeeeeeWW moves=\"32-28 4-8 31-26 8-4 28-24 4-8 26-30 8-4 24-28\"";
    let (info, _) =
        client.search(&format!("set-param name=initial-time value=60; {game}; level nodes=3000; go analyze"));
    assert_eq!((info.get("score"), info.get("depth")), (Some("0.00"), Some("1")));
}
