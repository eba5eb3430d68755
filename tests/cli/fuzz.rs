//! Damaged input either works or is refused. Stored files get a fresh checksum, so that the damage reaches the parser.

#[path = "../../env/tests/behaviour/fuzzing.rs"]
mod fuzzing;

use damzero::{Error, Player};
use damzero_env::{Game, Rules, seeded};
use damzero_models::archive::digest;
use damzero_models::{Bot, Device, Model};
use damzero_search::Limits;
use damzero_train::Run;

use self::fuzzing::{mutate, pick, rounds};
use crate::formats::stored;
use crate::support::Lab;

const NUMBERS: &[&str] = &["0", "1", "-", "9", "1e39", "99999999999999999999", "4294967295", ".", "nan", " "];

/// Both kinds of result must occur, or the damage is too light or too heavy to test anything.
#[track_caller]
fn assert_mixed(accepted: usize, usual_rounds: usize) {
    assert!((1..rounds(usual_rounds).end).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn player_names() {
    let (rules, mut random, mut accepted) = (Rules::named("english").unwrap(), seeded(&[1]), 0);
    let names = [
        "builtin,sims=100,level=5,variety=0.5",
        "builtin,search=alphabeta,depth=3,memory=2,move-time=0.1s",
        "builtin,tree.softness=2,tree.minimax=0.5,nodes=9",
        "alphabeta:4",
        "hub:'an engine' hub,depth=4,param.book=false,timeout=3s",
        "no/run@12,sims=1",
    ];
    let splices = [NUMBERS, &[",", "=", "@", ":", "é", "'", "tree.", "\0"]].concat();
    for _ in rounds(3000) {
        let name = String::from_utf8_lossy(&mutate(pick(&mut random, &names), &splices, &mut random)).into_owned();
        // No outside engine is started: only bots get as far as a move.
        match Player::parse(&name).and_then(|player| player.bot(&rules)) {
            Ok(player) => {
                let played = player.engine().choose(&Game::new(&rules, rules.start()), Limits::simulations(9));
                assert!(rules.legal_moves(&rules.start()).contains(&played.unwrap()), "{name}");
                accepted += 1;
            }
            Err(error) => assert!(matches!(error, Error::BadInput(_)), "{name}: {error}"),
        }
    }
    assert_mixed(accepted, 3000);
}

#[test]
fn bot_files() {
    let (lab, mut random, mut accepted) = (stored("1"), seeded(&[2]), 0);
    let files = ["run/checkpoints/000002.safetensors", "resnet.safetensors"].map(|name| lab.read(name));
    let splices = [NUMBERS, &["[", "]", ",", "null", "true", "\\\"", "\u{7c}\u{7c}"]].concat();
    for round in rounds(4000) {
        let file = &files[round % 2];
        let (header, arrays) = file[8..].split_at(u64::from_le_bytes(*file.first_chunk().unwrap()) as usize);
        let (mut header, mut arrays) = (header.to_vec(), arrays.to_vec());
        let digits = header.windows(6).position(|word| word == b"sha256").unwrap() + 11;
        header[digits..digits + 64].fill(b'0');
        if round % 8 < 2 {
            arrays = mutate(&arrays, &splices, &mut random);
            arrays.resize(file.len() - 8 - header.len(), 0);
        } else {
            // Most damage breaks the JSON, so it is aimed at one of its values.
            let places: Vec<usize> = (digits + 64..header.len()).filter(|&at| header[at].is_ascii_digit()).collect();
            let at = pick(&mut random, &places);
            header.splice(at..=at, mutate([header[at]], &splices, &mut random));
        }
        let mut bytes = [&(header.len() as u64).to_le_bytes()[..], &header, &arrays].concat();
        let checksum = digest(&[&bytes]);
        bytes[8 + digits..][..64].copy_from_slice(checksum.as_bytes());
        if let Ok(bot) = Bot::from_bytes(&bytes) {
            let game = Game::new(bot.rules(), bot.rules().start());
            assert!(game.legal_moves().contains(&bot.engine().choose(&game, Limits::simulations(3)).unwrap()));
            assert!(!bot.to_onnx().unwrap().is_empty());
            accepted += 1;
        }
    }
    assert_mixed(accepted, 4000);
}

#[test]
fn replay_files() {
    let (lab, mut random, mut accepted) = (stored("1"), seeded(&[3]), 0);
    let (run, file) = (Run::open(lab.path("run")).unwrap(), lab.read("run/replay/000003.rows"));
    let bot = run.newest().unwrap();
    let model = Model::new(bot.architecture(), bot.rules().board(), &Device::default());
    for round in rounds(1000) {
        let mut bytes = file[..file.len() - 4].to_vec();
        if round % 2 == 0 {
            bytes = mutate(&bytes, &["\0", "\u{1}", "\u{7f}"], &mut random);
        } else {
            bytes[pick(&mut random, &Vec::from_iter(0..400))] ^= pick(&mut random, &[1, 2, 4, 8, 16, 32, 64, 128]);
        }
        lab.write("run/replay/000003.rows", [&bytes[..], &crc32c::crc32c(&bytes).to_le_bytes()].concat());
        match run.replay() {
            Ok(replay) => {
                let (mut batch, mut moves) = (model.batch(), Vec::new());
                for sample in replay.rows.samples() {
                    sample.list_moves(bot.rules(), &mut moves);
                    assert!(
                        moves.len() == sample.policy.len() && sample.chances.iter().all(|chance| chance.is_finite())
                    );
                    batch.push(&sample.position, &moves);
                }
                assert!(Device::download(model.forward(&batch).policy).iter().all(|logit| logit.is_finite()));
                accepted += 1;
            }
            Err(error) => assert!(error.to_string().contains("000003.rows"), "{error}"),
        }
    }
    assert_mixed(accepted, 1000);
}

#[test]
fn hub_lines() {
    let (mut random, mut input) = (seeded(&[4]), b"hub\ninit\n".to_vec());
    let lines = [
        "pos pos=Wbbbbbbbbbbbbbbbbbbbbeeeeeeeeeewwwwwwwwwwwwwwwwwwww moves=\"32-28 19-23 28x19x23\"",
        "pos pos=BeeeeeeeeeeeeBeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeWeeeee",
        "level time=0.01 inc=0.001 moves=40",
        "level depth=2 nodes=30 move-time=0.001",
        "set-param name=level value=3",
        "set-param name=search value=alphabeta",
        "go ponder\nponder-hit",
        "new-game",
    ];
    let splices = [NUMBERS, &["=", "\"", "x", "W", "é", "\r", "\n"]].concat();
    for _ in rounds(2000) {
        input.extend(mutate(pick(&mut random, &lines), &splices, &mut random));
        input.extend(b"\nstop\ngo think\nstop\nping\n");
    }
    let (text, notes) = Lab::new().converse("hub", input);
    let count = |command: &str| text.lines().filter(|line| line.starts_with(command)).count();
    assert!(notes.is_empty(), "{notes}");
    assert!(count("pong") == rounds(2000).end && count("done") >= count("pong") && count("error") > 0);
}

#[test]
fn configs_and_experiments() {
    let (lab, mut random, mut accepted) = (stored("1"), seeded(&[5]), 0);
    let files = [("train f --print-config", "run/config.toml"), ("experiment f --dry-run", "study.toml")];
    let splices = [NUMBERS, &["[", "]", "\"", "=", "\n", "#", "é"]].concat();
    std::fs::copy(lab.path("run/rules.toml"), lab.path("rules.toml")).unwrap();
    for round in rounds(200) {
        let (line, name) = files[round % 2];
        lab.write("f", mutate(lab.read(name), &splices, &mut random));
        let output = lab.run_with_input(line, "");
        assert!(matches!(output.status.code(), Some(0 | 2)), "{}", String::from_utf8_lossy(&lab.read("f")));
        accepted += usize::from(output.status.success());
    }
    assert_mixed(accepted, 200);
}
