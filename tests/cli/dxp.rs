//! `damzero dxp` and the player `dxp:`, with each other and with peers that misbehave.

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::{TcpListener, TcpStream};
use std::process::ChildStdout;
use std::time::Duration;

use damzero_arena::dxp::Message;
use damzero_env::{Game, Rules};

use crate::support::{Lab, Running};

struct Server {
    _process: Running,
    lines: Lines<BufReader<ChildStdout>>,
    address: String,
}

impl Server {
    fn start(lab: &Lab, flags: &str) -> Self {
        let mut child = lab.command(&format!("dxp {flags}")).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let address = lines.next().unwrap().unwrap();
        assert!(address.starts_with("127.0.0.1:"), "{address}");
        Self { _process: Running(child), lines, address }
    }

    fn news(&mut self) -> String {
        self.lines.next().unwrap().unwrap()
    }
}

struct Wire(BufReader<TcpStream>);

impl Wire {
    fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    fn to(server: &Server) -> Self {
        Self::new(TcpStream::connect(&server.address).unwrap())
    }

    fn send(&mut self, text: &str) {
        _ = self.0.get_mut().write_all(format!("{text}\0").as_bytes());
    }

    /// Nothing once the other side has hung up.
    fn receive(&mut self) -> String {
        let mut bytes = Vec::new();
        _ = self.0.read_until(0, &mut bytes);
        String::from_utf8(bytes).unwrap().replace('\0', "")
    }

    fn ask(&mut self, text: &str) -> String {
        self.send(text);
        self.receive()
    }

    fn begin(&mut self, terms: &str) -> char {
        let answer = self.ask(&format!("R01{:32}{terms}", "tester"));
        assert!(answer.starts_with("Adamzero") && answer.len() == 34, "{answer}");
        answer.chars().last().unwrap()
    }
}

#[test]
fn a_match_goes_on_past_the_move_limit_whichever_side_listens() {
    let lab = Lab::new();
    let mut server = Server::start(&lab, "--listen 0 --bot builtin,sims=100,endgames=0");
    let result = lab.json(&format!("eval random dxp:{},moves=8 --games 2", server.address));
    assert!(result["losses"] == 2 && result["forfeits"] == 0, "{result}");
    assert!(server.news().ends_with("after 15 plies: It ended the game."));
    let ratings = lab.json(&format!("rate dxp:{},name=other alphabeta:1 --anchor random --games 2", server.address));
    assert!(ratings["players"].as_array().unwrap().iter().all(|player| player["forfeits"] == 0), "{ratings}");

    let mut referee = lab.command("eval random dxp:listen:0 --variant frisian --games 2 --json").spawn().unwrap();
    let mut notes = BufReader::new(referee.stderr.take().unwrap()).lines();
    let invitation = notes.next().unwrap().unwrap();
    let address = invitation.rsplit(' ').next().unwrap();
    assert!(address.starts_with("127.0.0.1:"), "{invitation}");
    drop(TcpStream::connect(address).unwrap());
    let games = lab.ok(&format!("dxp --connect {address} --variant frisian --bot builtin,sims=100,endgames=0"));
    assert_eq!(games.matches(" wins: ").count(), 2, "{games}");
    let result: serde_json::Value = serde_json::from_slice(&referee.wait_with_output().unwrap().stdout).unwrap();
    assert!(result["losses"] == 2 && result["forfeits"] == 0, "{result}");
}

/// Plays its first legal move, but in each game of `faults` misbehaves at once. It leaves for good at `gone`.
fn follow(listener: &TcpListener, faults: &[&str]) {
    let rules = Rules::named("international").unwrap();
    let mut faults = faults.iter();
    for stream in listener.incoming() {
        let mut wire = Wire::new(stream.unwrap());
        let mut game = Game::new(&rules, rules.start());
        let mut has_ended = false;
        while let Some(message) = Message::parse(wire.receive().as_bytes()) {
            let mut fault = None;
            match message {
                Message::Request(request) => {
                    game = request.game(&rules).unwrap();
                    wire.send(&format!("Chello\0A{:32}0", "mock"));
                    fault = faults.next();
                }
                Message::Move { squares, .. } => game.play(Message::legal_move(&game, &squares).unwrap()),
                _ if std::mem::take(&mut has_ended) => continue,
                _ => {
                    wire.send("E00");
                    continue;
                }
            }
            match fault.copied() {
                Some("gone") => return,
                Some("hang up") => break,
                Some("stall") => {}
                Some(text) => {
                    has_ended = text.starts_with('E');
                    wire.send(text);
                }
                None => {
                    let played = game.legal_moves()[0];
                    wire.send(&Message::of_move(&rules, played, Duration::ZERO).to_string());
                    game.play(played);
                }
            }
        }
    }
}

fn mock(faults: &'static [&str]) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || follow(&listener, faults));
    port
}

#[test]
fn each_fault_of_a_follower_costs_it_one_game() {
    let lab = Lab::new();
    let port = mock(&["M0000015000", "\x1b[2Jhello", "stall", "hang up", "E20", "E20", "K1", "E10"]);
    let (status, result, notes) = lab.outcome(&format!("eval random dxp:{port},timeout=3s,moves=0 --games 10"));
    assert!(status == Some(0) && result["games"] == 10 && result["forfeits"] == 6, "{result} {notes}");
    assert_eq!(result["adjudicated"], 1);
    let reasons = ["illegal move 1-50", "no DXP message", "within 3.0 s", "hung up", "instead of moving", "no request"];
    for (game, reason) in (1..).zip(reasons) {
        let line = notes.lines().find(|line| line.starts_with(&format!("FORFEIT in game {game}:")));
        assert!(line.is_some_and(|line| line.contains(reason) && !line.contains('\x1b')), "{reason}: {notes}");
    }
}

#[test]
fn a_declared_ending_stands_as_far_as_the_tables_bear_it_out() {
    let lab = Lab::new();
    // The engine declares a result in both games, at its first turn.
    for (fen, claims, wins) in [
        ("W:WK46,K36:BK4", &["E20"; 4], 0),
        ("W:WK46,K36:BK4", &["E30"; 4], 0),
        ("B:WK46,K47:B15", &["E20"; 4], 1),
        ("W:WK47,K48,K49:BK2,K3", &["E20"; 4], 0),
    ] {
        lab.write("ending.fen", fen);
        let player = "builtin,sims=100,endgames=3";
        let result = lab.json(&format!("eval {player} dxp:{} --openings ending.fen --games 2", mock(claims)));
        assert!(result["wins"] == wins && result["draws"] == 2 - wins && result["adjudicated"] == 2, "{fen}: {result}");
    }
}

#[test]
fn a_count_of_king_steps_is_never_lost() {
    let lab = Lab::new();
    let mut server = Server::start(&lab, "--listen 0 --variant frisian --bot builtin,sims=8,endgames=0");
    let line = format!("eval random dxp:{},moves=1 --variant frisian --openings kings.fen", server.address);
    lab.write("kings.fen", "W:WK46,45,50:BK4,1,6");
    let result = lab.json(&format!("{line} --games 10"));
    assert!(result["games"] == 10 && result["forfeits"] == 0, "{result}");
    assert!(!server.news().contains("after 1 plies"), "the game was cut at the move limit");
    lab.write("kings.fen", "W:WK46,45,50:BK4,1,6 46-41");
    lab.refuses(&line, &["count of king steps"]);
}

#[test]
fn another_engine_at_the_same_address_inherits_no_games() {
    let lab = Lab::new();
    let mut address = "0".to_owned();
    for (sims, played) in [(2, 2), (2, 0), (3, 2)] {
        let server = Server::start(&lab, &format!("--listen {address} --bot builtin,sims={sims},endgames=0"));
        address.clone_from(&server.address);
        let ratings = lab.json(&format!("rate dxp:{address} --anchor random --games 2 --out games"));
        assert_eq!(ratings["played_games"], played);
    }
}

#[test]
fn a_follower_that_is_gone_ends_the_match_and_a_bad_address_is_refused() {
    let lab = Lab::new();
    let port = mock(&["gone"]);
    let words = format!("hung up, and then: cannot connect to 127.0.0.1:{port}");
    lab.exits_with(1, &format!("eval random dxp:{port},timeout=1s --games 100"), &[&words]);
    lab.refuses(&format!("eval random dxp:{port}"), &["cannot connect", "start the other program"]);
    lab.refuses(&format!("dxp --connect {port}"), &["cannot connect"]);
    lab.exits_with(1, "eval random dxp:listen:0,timeout=0.1s", &["no engine connected"]);

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    lab.refuses(&format!("dxp --listen {port}"), &["cannot listen"]);
    lab.exits_with(1, &format!("eval random dxp:{port},timeout=0.2s"), &["check that it speaks DXP"]);
    lab.refuses("eval random dxp:70000", &["70000", "65535"]);
    lab.refuses("eval random dxp:1,minute=3", &["minute", "minutes"]);
    lab.refuses("eval random dxp:1 --variant english", &["only 10x10"]);
    lab.refuses("dxp --variant english", &["only 10x10"]);
}

#[test]
fn each_fault_of_an_initiator_costs_it_one_game() {
    let lab = Lab::new();
    let mut server = Server::start(&lab, "--listen 0 --sims 20");
    let _idle = Wire::to(&server);
    let mut wire = Wire::to(&server);
    for (fault, words) in
        [("M0000322700\0M0000015000", "forfeits"), ("M0000321900", "illegal move 32-19"), (&"x".repeat(3000), "no DXP")]
    {
        assert_eq!(wire.begin("Z005000A"), '0');
        assert_eq!(wire.ask("Cwait\0B001W"), "K1");
        wire.send(fault);
        while wire.receive() != "E30" {}
        wire.send("E00");
        assert!(server.news().contains(words), "{words}");
    }
    assert_eq!(wire.begin(&format!("W005000BW{}", "x".repeat(50))), '2');
    assert!(server.news().contains("cannot be played"));
    assert_eq!(wire.begin("Z005000A"), '0');
    drop(wire);
    assert!(server.news().contains("hung up"));

    let mut stalling = Server::start(&lab, "--listen 0 --timeout 0.5s");
    let mut wire = Wire::to(&stalling);
    assert_eq!((wire.begin("Z.01000A"), wire.receive(), wire.receive()), ('0', "E30".into(), String::new()));
    assert!(stalling.news().contains("did not answer within 1.1 s"));
}

#[test]
fn the_follower_announces_the_end_and_drops_its_search_when_asked() {
    let lab = Lab::new();
    let mut server = Server::start(&lab, "--listen 0 --bot builtin,endgames=0");
    let mut wire = Wire::to(&server);
    let board = |men: &[(usize, char)]| -> String {
        (1..=50).map(|square| men.iter().find(|man| man.0 == square).map_or('e', |man| man.1)).collect()
    };
    assert_eq!(wire.begin(&format!("Z001000BW{}", board(&[(32, 'w'), (28, 'z'), (19, 'Z')]))), '0');
    assert_eq!(wire.ask("M00003214022819"), "E10");
    assert!(server.news().contains("White wins"));
    wire.send("E00");

    assert_eq!(wire.begin("W.01001A"), '0');
    assert!(wire.receive().starts_with('M'));
    assert_eq!(wire.ask("M0000162100"), "E00");
    assert!(server.news().contains("move limit"));
    wire.send("E00");

    assert_eq!(wire.begin("W999001A"), '0');
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!((wire.ask("E11"), wire.receive()), ("E01".into(), String::new()));
    assert!(server.news().contains("resigned"));
}
