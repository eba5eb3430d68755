//! Datasets out of runs, and runs out of data.

use damzero_env::{Game, Rules, Side, pdn};

use crate::support::{Lab, kill, number, reference_data};

const LEARN: &str = "train smoke --variant english --data rows.csv --set budget.time=1h";

fn lab_with_rows(generations: u32) -> Lab {
    let flags = format!("--generations {generations} --set storage.keep_rows=true");
    let lab = Lab::after(&format!("train smoke --variant english --out source {flags}"));
    lab.ok("export source --format dataset --out rows.csv");
    lab
}

#[test]
fn a_dataset_has_every_row_and_agrees_with_the_saved_games() {
    for variant in ["english", "frysk", "italian"] {
        let lab = Lab::new();
        let settings = "--set storage.keep_rows=true --set storage.sample_games=500";
        lab.ok(&format!("train smoke --variant {variant} --out run --generations 7 {settings}"));
        lab.ok("export run --format dataset --out rows.csv");
        let (rows, metrics) = (lab.table("rows.csv"), lab.timeless_metrics("run"));
        assert_eq!(metrics[6]["positions"], rows.len());

        let rules = Rules::named(variant).unwrap();
        let games = lab.games("run/games/000007.pdn");
        let newest: Vec<_> = rows.iter().filter(|row| row["generation"] == "8").collect();
        lab.ok("export run --generations 8- --out newest.csv");
        assert!(newest.len() > 100 && lab.table("newest.csv").iter().eq(newest.iter().copied()));
        lab.refuses("export run --generations 9-10 --out none.csv", &["kept 1-8"]);
        for row in newest {
            let cell = |column: &str| row[column].parse::<f64>().unwrap();
            let record = &games[(cell("game") - number(&metrics[5]["games"])) as usize - 1];
            let (position, played) = record.game.history().nth(cell("ply") as usize).unwrap();
            assert_eq!((&row["fen"], &row["move"]), (&rules.fen(position), &rules.canonical_move(played)));
            let result = match record.result.unwrap() {
                pdn::GameResult::Win(side) if side == position.turn() => 1.0,
                pdn::GameResult::Win(_) => -1.0,
                _ => 0.0,
            };
            assert_eq!(cell("result"), result);
            let mover = if position.turn() == Side::White { b'w' } else { b'b' };
            assert_eq!(row["board"].as_bytes()[rules.board().number(played.from()) - 1].to_ascii_lowercase(), mover);
            let policy: Vec<f64> = row["policy"].split(' ').map(|share| share.parse().unwrap()).collect();
            assert_eq!(policy.len(), Game::new(&rules, *position).legal_moves().len());
            assert!((policy.iter().sum::<f64>() - 1.0).abs() < 0.001 && cell("search_value").abs() <= 1.0);
        }
        lab.ok("train smoke --data rows.csv --generations 1");
        assert!(lab.path(&format!("runs/{variant}/run.json")).exists());
    }
}

#[test]
fn data_teaches_a_run_that_self_play_goes_on_from() {
    let lab = lab_with_rows(20);
    assert!(lab.ok(&format!("{LEARN} --out run --set learner.epochs=4")).contains("Learned the data"));
    let lessons = lab.timeless_metrics("run");
    let held_out =
        |line: usize| number(&lessons[line]["held_out_policy_loss"]) + number(&lessons[line]["held_out_value_loss"]);
    assert!(lessons.iter().all(|line| line["is_lesson"] == true) && held_out(lessons.len() - 1) < held_out(0) - 0.02);
    assert!(lab.json("eval run source@2 --sims 16 --games 100")["score"].as_f64().unwrap() > 0.65);

    // The same command adds no self-play, and another one needs no data.
    lab.ok(&format!("{LEARN} --out run --set learner.epochs=4 --generations 50"));
    assert_eq!(lab.timeless_metrics("run").len(), lessons.len());
    std::fs::remove_file(lab.path("run/data.rows")).unwrap();
    lab.ok(&format!("train --out run --generations {}", lessons.len() + 2));
    let last = lab.timeless_metrics("run").pop().unwrap();
    assert!(last["is_lesson"].is_null() && number(&last["game_length"]) > 20.0);
    assert_eq!(lab.outcome("verify run").0, Some(0));
}

#[test]
fn a_run_on_data_resumes_and_repeats_without_the_file() {
    let lab = lab_with_rows(8);
    lab.ok(&format!("{LEARN} --out whole --threads 1"));
    kill(lab.start_until(&format!("{LEARN} --out run"), "run/metrics.jsonl", 2));
    lab.ok(&format!("{LEARN} --out cut --generations 3"));
    lab.ok(&format!("{LEARN} --out run"));
    lab.write("rows.csv", lab.text("rows.csv").lines().take(500).collect::<Vec<_>>().join("\n"));
    lab.refuses(&format!("{LEARN} --out cut"), &["other data"]);
    lab.ok("train --out cut --data cut/data.rows --generations 4");
    std::fs::remove_file(lab.path("rows.csv")).unwrap();
    assert!(lab.progress(&format!("{LEARN} --out cut --generations 5")).contains("its own copy"));
    lab.refuses("export cut --out none.csv", &["no rows of self-play"]);
    lab.ok("train --out cut");
    lab.ok("train run/config.toml --data run/data.rows --out again");
    for run in ["run", "cut", "again"] {
        assert!(lab.exported(run) == lab.exported("whole"), "{run}");
    }

    lab.ok("train run/config.toml --data run/data.rows --out hurt --generations 1");
    let mut bytes = lab.read("hurt/data.rows");
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    lab.write("hurt/data.rows", &bytes);
    assert_eq!(lab.outcome("verify hurt").0, Some(2));
    lab.refuses("train --out hurt", &["data.rows", "damaged"]);
    lab.refuses("train smoke --variant russian --data run/data.rows --out other", &["english", "--variant"]);
}

#[test]
fn held_out_games_are_never_trained_on() {
    let lab = Lab::new();
    // Each game has a position of its own and a result by chance, so only learning by heart can foresee it.
    let row = |game: u32| {
        let result = if crc32c::crc32c(&(game * game).to_le_bytes()).is_multiple_of(3) { 1 } else { -1 };
        let men: Vec<_> = (0..8).filter(|bit| game >> bit & 1 == 1).map(|bit| (5 + bit).to_string()).collect();
        format!("{game},\"W:W29,30:B{}\",29-25,{result}\n", men.join(",")).repeat(8)
    };
    lab.write("rows.csv", format!("Game,FEN,move,result\n{}", (1..256).map(row).collect::<String>()));
    let settings = "--set learner.epochs=200 --set learner.held_out=0.2 --set learner.batch_size=64";
    let progress = lab.progress(&format!("{LEARN} --out run {settings}"));
    let last = lab.timeless_metrics("run").pop().unwrap();
    assert!(progress.contains("1632 rows to learn from, and 408 held out"), "{progress}");
    assert!(number(&last["value_loss"]) < 0.2 && number(&last["held_out_value_loss"]) > 0.7, "{last}");
}

#[test]
fn pdn_games_teach_their_moves() {
    // Unequal players, since equal ones would play each game twice.
    let lab = Lab::after("eval builtin,sims=8 builtin,sims=12 --variant english --games 1000 --pdn games.pdn");
    lab.write("games.pdn", lab.text("games.pdn") + "\n[GameType \"21\"]\n1. 11-15 *\n");
    let progress = lab.progress("train smoke --data games.pdn --out run --time 1h");
    assert!(progress.contains("skipped 1 of 1001 games") && progress.contains("no result"), "{progress}");
    let lessons = lab.timeless_metrics("run");
    let policy = |line: &serde_json::Value| number(&line["held_out_policy_loss"]);
    assert!(policy(lessons.last().unwrap()) < policy(&lessons[0]) - 0.05);
    lab.refuses(
        "train smoke --variant russian --data games.pdn --out other",
        &["games.pdn", "game 1", "english", "--variant"],
    );
}

/// The run's copy of a file of data, and what the command says of it.
fn imported(lab: &Lab, name: &str, content: impl AsRef<[u8]>) -> (Vec<u8>, String) {
    lab.write(name, content);
    let flags = "--generations 1 --set learner.held_out=0.3 --set rating.share=0";
    let progress = lab.progress(&format!("train smoke --data {name} --out run {flags}"));
    let copy = lab.read("run/data.rows");
    std::fs::remove_dir_all(lab.path("run")).unwrap();
    (copy, progress)
}

#[test]
fn a_dataset_reads_alike_however_it_is_saved() {
    let lab = Lab::new();
    let table =
        |row: &str, between: &str| format!("variant;fen;moves;policy;value\n{}", row.repeat(400)).replace(';', between);
    let row = "english;\"W:W21,22:B9\";21-17 22-18;0.25 0.75;-0.5\n";
    let (plain, _) = imported(&lab, "rows.csv", table(row, ","));
    let windows = format!("\u{feff}My rows\n\n{}", table(row, "\t")).replace('\n', "\r\n");
    for content in [
        table(&row.replace('.', ",").replace('"', ""), ";").into_bytes(),
        table(&row.replace("0.25 0.75", "1,3"), ";").into_bytes(),
        table(&row.replace("0.25 0.75", "[1, 3]"), "|").replace('\n', "\r").into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        assert!(imported(&lab, "rows.txt", &content).0 == plain, "{:.99}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn copies_of_a_game_are_held_out_together() {
    let lab = Lab::new();
    // Games 1 and 2 are trained on, and games 3 and 8 would be held out.
    let games = ["1. 32-28 19-23 2-0\n".to_owned(), "1. 31-27 19-23 2-0\n".repeat(7)].concat();
    let rows: String = (1..9).map(|game| format!("{game},W:W31:B1,31-27,1\n{game},B:W27:B1,1-6,-1\n")).collect();
    for (name, text) in [("games.pdn", games), ("rows.csv", format!("game,fen,move,result\n{rows}"))] {
        let (_, progress) = imported(&lab, name, text);
        assert!(progress.contains("16 rows to learn from, and 0 held out"), "{progress}");
    }
}

#[test]
fn doubtful_games_are_named_and_impossible_ones_are_not_learned() {
    let lab = Lab::new();
    let doubtful = "[Result \"2-0\"]\n1. 32-28 19-23 0-2\n";
    let impossible = "[FEN \"W:W28,33:B18\"]\n1. 33-29 18-23 2. 28x19 0-2\n";
    let (_, progress) = imported(&lab, "games.pdn", [doubtful, impossible].concat());
    for words in ["game 1, line 2: the result here contradicts", "game 2, line 3: its result contradicts", "has 2 rows"]
    {
        assert!(progress.contains(words), "{progress}");
    }
    lab.write("games.pdn", [doubtful, impossible, impossible].concat());
    lab.refuses("train smoke --data games.pdn --out run", &["games.pdn", "2 of 3 games", "game 2"]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn published_games_are_learned_from() {
    let lab = Lab::new();
    std::fs::copy(reference_data("pdn/checkerboard/tinsley.pdn"), lab.path("real.pdn")).unwrap();
    assert!(lab.ok("train smoke --variant english --data real.pdn --out real --time 1h").contains("held-out"));
}

#[test]
fn bad_data_is_refused_with_its_line_and_leaves_nothing() {
    let lab = Lab::new();
    let header = "variant,fen,moves,policy,value\nenglish,\"W:W21,22:B9\",21-17 22-18,1 3,0.5\n";
    for (row, words) in [
        ("english,\"W:W21,22:B9\",21-17 22-18,0.5,0", "2 entries"),
        ("english,\"W:W21,22:B9\",21-17,nan,0", "`policy` has \"nan\""),
        ("english,\"W:W21,22:B9\",21-17,0,0", "zero for every move"),
        ("english,\"W:W21,22:B9\",21-17,1,", "NaN"),
        ("english,\"W:W21,22:B9\",21-17,1,inf", "from -1 to 1"),
        ("english,\"W:W21,22:B9\",21-25,1,0", "21-25"),
        ("english,\"W:W21,22:B22\",21-17,1,0", "`fen`"),
        ("english,W:W21,22:B9,21-17,1,0", "quotes"),
        ("english,W:W:B9,,,0", "over"),
        ("russian,\"W:W21,22:B9\",21-17,1,0", "--variant"),
    ] {
        lab.write("rows.csv", format!("{header}{row}\n"));
        lab.refuses(&format!("{LEARN} --out run"), &["rows.csv, line 3", words]);
    }
    for (text, words) in [
        ("position,move,result\n", "no header"),
        ("fen,move,result\r\n\r\nW:W21:B9,21-17,1\r\nW:W21:B9,21-17,5\r\n", "line 4: `result`"),
        ("fen;move;result\nW:W21:B9;21-17\n", "line 2: the row has fewer cells"),
        ("fen,move,result,note\nW:W21:B9,21-17,1,\"good\nW:W22:B9,22-17,0,x", "line 2: a quote is not closed"),
        (format!("fen,move,result\n\n\"{}", "x\n".repeat(1 << 20)).as_str(), "line 3: the row is longer than 1 MiB"),
        ("fen,move\n", "`result`"),
        ("fen,move,result\nW:W21:B9,21-17,0.5\n", "0 for a draw"),
        ("fen,move,value,draw\nW:W21:B9,21-17,0.9,0.9\n", "at most 0.1"),
        ("fen,move,result\n", "no rows"),
    ] {
        lab.write("rows.csv", text);
        lab.refuses(&format!("{LEARN} --out run"), &["rows.csv", words]);
    }
    lab.write("rows.parquet", b"PAR1\0\0\0");
    lab.refuses("train --data rows.parquet --out run", &["rows.parquet", "CSV"]);
    lab.refuses("train --data missing.csv --out run", &["missing.csv"]);
    assert!(!lab.path("run").exists());

    lab.write("rows.csv", format!("\u{feff}{}\r\n,,,,\r\n  \r\n", header.replace('\n', "\r\n")));
    assert!(lab.progress(&format!("{LEARN} --out run")).contains("too few games"));
    lab.refuses("export run --format dataset --out rows.parquet", &["CSV"]);
    lab.refuses("export run --format dataset --out run/data.rows", &["belongs to the run"]);
    lab.refuses("export builtin --format dataset --out other.csv", &["not a training run"]);
}

#[test]
fn house_rules_are_known_by_their_moves_and_not_by_their_name() {
    let lab = Lab::new();
    lab.write("house.toml", "base = 'english'\ndraws.repetition = 4\n");
    lab.ok("train smoke --variant house.toml --generations 1 --out source");
    lab.ok("export source --out rows.csv");
    lab.ok(&format!("{LEARN} --out run --generations 1"));
    lab.ok("train smoke --data rows.csv --generations 1");
    assert_eq!(lab.text("runs/house/rules.toml"), lab.text("source/rules.toml"));
    lab.write("house.toml", "base = 'suicide'\n");
    lab.refuses("train smoke --variant house.toml --data rows.csv --out other", &["house#", "--variant"]);
}
