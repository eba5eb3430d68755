//! The Hub client against mock engines, which are shell scripts. `tests/clients/test_dame.py` meets a real one.

#![cfg(unix)]

use std::fs;
use std::process::Command;
use std::time::Duration;

use damzero_arena::hub::{HubEntrant, HubSettings};
use damzero_arena::*;
use damzero_env::Game;
use tempfile::TempDir;

use crate::support::{balanced, named, on_threads};

/// It logs what it hears, and its own id and that of a helper. Its first argument is what it does on `go`.
const MOCK: &str = r#"
sleep 600 >/dev/null 2>&1 &
echo $$ $! >>ids
while read -r line; do
    echo "$line" >>heard
    case $line in
        hub) printf 'hi \377\r\nparam name=variant values="normal losing checkers"\nparam name=book\nwait\r\n';;
        init) echo ready;;
        go*) eval "$1";;
    esac
done
"#;

const WIN: &str = "echo info nodes=3; echo info nodes=7; echo done move=28x19";

/// White's only move wins, so a sound engine wins the first game of a pair and is not asked in the second.
fn one_move() -> Openings {
    let rules = named("international");
    let mut game = Game::new(&rules, rules.parse_fen("B:W28:B18").unwrap());
    game.play_text("18-23").unwrap();
    Openings::given(&game.rules().clone(), vec![game]).unwrap()
}

fn workshop() -> (TempDir, HubSettings) {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("mock engine"), MOCK).unwrap();
    let settings = HubSettings { dir: Some(dir.path().to_owned()), depth: Some(2), ..HubSettings::default() };
    (dir, settings)
}

fn mock(on_go: &str, rules: &str, settings: HubSettings) -> HubEntrant {
    HubEntrant::new(&shell_words::join(["sh", "mock engine", on_go]), &named(rules), settings).unwrap()
}

/// How often the mock started. Neither it nor its helper may be left running.
fn starts(dir: &TempDir) -> usize {
    let ids = fs::read_to_string(dir.path().join("ids")).unwrap();
    for id in ids.split_whitespace() {
        let is_gone = |_| {
            std::thread::sleep(Duration::from_millis(10));
            let state = Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap().stdout;
            state.trim_ascii().first().is_none_or(|&letter| letter == b'Z')
        };
        assert!((0..1000).any(is_gone), "process {id} is still running");
    }
    ids.lines().count()
}

#[test]
fn the_conversation_follows_the_protocol() {
    let (dir, mut settings) = workshop();
    settings.move_time = Some(Duration::from_secs_f64(7.5));
    settings.params = vec![("book".into(), "a; b".into())];
    let engine = mock(&format!("head -c 3000000 /dev/zero >&2; {WIN}"), "international", settings);
    let result = on_threads(1, || Match::new(&engine, &Baseline::Random, &one_move(), 4).play().unwrap());
    assert_eq!((result.wins, result.forfeits.len(), result.work[0], starts(&dir)), (2, 0, 14, 1));
    let position = format!("pos pos=B{}b{}w{} moves=\"18-23\"", "e".repeat(17), "e".repeat(9), "e".repeat(22));
    let expected = [
        "hub\nset-param name=variant value=normal\nset-param name=book value=\"a; b\"\ninit\nnew-game",
        &position,
        "level depth=2 move-time=7.5\ngo think\n",
    ];
    assert!(fs::read_to_string(dir.path().join("heard")).unwrap().starts_with(&expected.join("\n")));
}

#[test]
fn a_fault_forfeits_one_game_and_the_engine_restarts() {
    for (fault, reason) in [
        (
            "echo out of cheese >&2; exit 3",
            "(exit status: 3) before sending `done`; its last words were \"out of cheese\"",
        ),
        ("exec >&-; sleep 600", "it stopped"),
        ("trap '' TERM; sleep 600", "did not send `done` within 3 s"),
        ("yes info depth=1", "without end"),
        ("cat /dev/zero", "without end"),
        ("echo done move=28-22", "\"28-22\" is not a legal move"),
        ("echo done", "without a move"),
        ("echo 'error message=\"no idea\"'", "\"no idea\""),
    ] {
        let (dir, mut settings) = workshop();
        settings.timeout = reason.contains("within").then_some(Duration::from_secs(3));
        let engine =
            mock(&format!("if [ -e failed ]; then {WIN}; else : >failed; {fault}; fi"), "international", settings);
        let openings = one_move();
        let journal = dir.path().join("journal");
        let terms = Match { journal: Some(&journal), ..Match::new(&engine, &Baseline::Random, &openings, 4) };
        let result = on_threads(1, || terms.play().unwrap());
        assert_eq!((result.wins, result.losses, result.forfeits.len(), starts(&dir)), (1, 3, 1, 2), "{fault}");
        assert!(result.forfeits[0].reason.to_string().contains(reason), "{:?}", result.forfeits);
        assert_eq!(on_threads(1, || terms.play().unwrap()), result);
    }
}

#[test]
fn a_cancelled_search_is_not_waited_for() {
    let (dir, mut settings) = workshop();
    settings.timeout = Some(Duration::MAX);
    let mut player = mock(": >thinking; sleep 600", "international", settings).spawn().unwrap();
    let game = one_move().deal(0).next().unwrap();
    assert!(player.choose(&game, &|| dir.path().join("thinking").exists()).is_err());
    assert_eq!(starts(&dir), 1);
}

#[test]
fn a_tournament_reports_forfeits() {
    let (_dir, settings) = workshop();
    let engine = mock("exit", "international", settings);
    let openings = balanced("international");
    assert_eq!(Tournament::new(&[&Baseline::Random, &engine], &openings, 4).rate(|_| ()).unwrap().forfeits, [0, 4]);
}

#[test]
fn an_engine_that_cannot_play_is_an_error_before_any_work() {
    let (dir, settings) = workshop();
    let journal = dir.path().join("journal");
    let error = |command: &str, name: &str, change: fn(&mut HubSettings)| {
        let mut settings = settings.clone();
        let openings = balanced(name);
        change(&mut settings);
        match HubEntrant::new(command, openings.rules(), settings) {
            Ok(engine) => {
                let terms = Match::new(&Baseline::Random, &engine, &openings, 100);
                Match { journal: Some(&journal), ..terms }.play().unwrap_err().to_string()
            }
            Err(fault) => fault.to_string(),
        }
    };
    let script = "sh 'mock engine'";
    for (message, expected) in [
        (error("./absent hub", "polish", |_| ()), "cannot run"),
        (error("false", "polish", |_| ()), "before sending `wait`"),
        (error("cat", "polish", |it| it.timeout = Some(Duration::from_millis(100))), "the argument `hub`"),
        (error(" ", "polish", |_| ()), "empty"),
        (error("sh 'open", "polish", |_| ()), "quote"),
        (error(script, "polish", |it| it.depth = None), "needs a limit"),
        (error(script, "polish", |it| it.dir = Some("absent".into())), "absent is not a directory"),
        (error(script, "polish", |it| it.params = vec![("bok".into(), "1".into())]), "Did you mean `book`"),
        (error(script, "polish", |it| it.params = vec![("book".into(), "1\nquit".into())]), "cannot carry"),
        (error(script, "suicide", |_| ()), "not suicide"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
    assert!(!journal.exists());
    assert_eq!(starts(&dir), 2);
}

#[test]
fn a_variant_is_found_under_another_name() {
    let (dir, settings) = workshop();
    drop(mock(WIN, "three-move", settings).spawn().unwrap());
    assert!(fs::read_to_string(dir.path().join("heard")).unwrap().contains("name=variant value=checkers"));
}

#[test]
fn an_engine_is_known_by_its_files_and_its_greeting_but_not_by_its_logs() {
    let (dir, settings) = workshop();
    let write = |name: &str, text: &str| fs::write(dir.path().join(name), text).unwrap();
    let engine = || {
        let command = "./program 'mock engine' --weights=net --transcript heard moves.log";
        let engine = HubEntrant::new(command, &named("international"), settings.clone()).unwrap();
        engine.identify(&|| false).unwrap();
        engine
    };
    std::os::unix::fs::symlink("/bin/sh", dir.path().join("program")).unwrap();
    write("mock engine", &format!("echo started as $$; cat settings; {MOCK}"));
    let mut identities = vec![engine().identity()];
    write("moves.log", "32-28");
    assert_eq!(engine().identity(), identities[0]);
    for (name, text) in [("net", "1"), ("net", "2"), ("settings", "param name=hash value=20\n"), ("mock engine", MOCK)]
    {
        write(name, text);
        let identity = engine().identity();
        assert!(!identities.contains(&identity), "{name}");
        identities.push(identity);
    }
    let running = engine();
    write("mock engine", &format!("echo id version=2; {MOCK}"));
    assert!(running.spawn().err().unwrap().to_string().contains("has changed"));
}

#[test]
fn an_engine_that_keeps_taking_too_long_loses_on_time() {
    let (_dir, mut settings) = workshop();
    settings.move_time = Some(Duration::from_millis(20));
    let mut player = mock(&format!("sleep 0.4; {WIN}"), "international", settings).spawn().unwrap();
    let game = one_move().deal(0).next().unwrap();
    let fault = (0..4).find_map(|_| player.choose(&game, &|| false).err()).unwrap();
    assert!(fault.to_string().contains("lost on time"), "{fault}");
    player.new_game(0, &|| false).unwrap();
    assert!(player.choose(&game, &|| false).is_ok());
}

/// It speaks as Scan 2.0 does.
const FIRST_VERSION: &str = r#"
while read -r line; do
    echo "$line" >>heard
    case $line in
        hub) printf 'name Mock 1.0\nauthor Nobody\nwait\n';;
        init) echo ready;;
        go) printf 'info 1 1.0 12 3 0.00 0.0 28x19x23\ninfo 2 2.0 -250 7 0.00 0.0 28x19x23\nmove 28x19x23 1-6\n';;
    esac
done
"#;

#[test]
fn an_engine_of_version_1_is_spoken_to_in_that() {
    let (dir, mut settings) = workshop();
    fs::write(dir.path().join("mock engine"), FIRST_VERSION).unwrap();
    settings.move_time = Some(Duration::from_millis(250));
    settings.params = vec![("book".into(), "false".into())];
    let mut player = mock("", "international", settings.clone()).spawn().unwrap();
    let game = one_move().deal(0).next().unwrap();
    player.new_game(0, &|| false).unwrap();
    assert_eq!(player.choose(&game, &|| false).unwrap(), game.legal_moves()[0]);
    assert_eq!((player.work(), player.score()), (7, Some(-2.5)));
    let position = format!("pos b{}b{}w{}", "e".repeat(17), "e".repeat(9), "e".repeat(22));
    let wanted = ["hub", "set book false", "init", "new", &position, "move 18-23", "depth 2", "time 250", "go"];
    assert_eq!(fs::read_to_string(dir.path().join("heard")).unwrap().lines().collect::<Vec<_>>(), wanted);

    let refusal = |rules, settings| mock("", rules, settings).spawn().err().unwrap().to_string();
    assert!(refusal("russian", settings.clone()).contains("only international"));
    settings.nodes = Some(100);
    assert!(refusal("international", settings).contains("no limit on nodes"));
}
