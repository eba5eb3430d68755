use serde_json::Value;

use crate::support::{Lab, number};

fn tree(lab: &Lab, arguments: &str) -> Value {
    lab.ok(&format!("analyze {arguments} --tree tree.json --tree tree.svg"));
    lab.text("tree.json").parse().unwrap()
}

fn moves(node: &Value) -> &[Value] {
    node["moves"].as_array().unwrap()
}

fn depth(node: &Value) -> usize {
    moves(node).iter().map(|next| 1 + depth(next)).max().unwrap_or(0)
}

#[test]
fn the_tree_of_play_is_that_of_the_analysis() {
    let lab = Lab::new();
    let (found, report) = (tree(&lab, "--sims 500 --tree-depth 3"), lab.json("analyze --sims 500"));
    assert!(depth(&found) == 3 && moves(&found).len() == 9 && found["chosen"] == report["lines"][0]["move"]);
    for line in report["lines"].as_array().unwrap() {
        let node = moves(&found).iter().find(|node| node["move"] == line["move"]).unwrap();
        let value = number(&line["win"]) - number(&line["loss"]);
        assert!(node["visits"] == line["visits"] && (number(&node["value"]) - value).abs() < 0.001);
    }
    let best = &moves(&found)[0];
    assert!(lab.text("tree.svg").contains(&format!("{} visits", best["visits"])));
}

#[test]
fn a_combination_is_shown_through_its_forced_reply() {
    let lab = Lab::new();
    for flag in ["", "--self-play"] {
        let found = tree(&lab, &format!("W:W27,32,37:B17,19 --sims 400 {flag}"));
        let names: Vec<_> = std::iter::successors(moves(&found).first(), |node| moves(node).first())
            .map(|node| format!("{} {}", node["name"].as_str().unwrap(), node["proof"].as_str().unwrap()))
            .collect();
        assert_eq!(names, ["27-22 win", "17x28 loss", "32x14 win"], "{flag}");
    }
}

#[test]
fn the_tree_of_self_play_has_its_noise_and_its_targets() {
    let lab = Lab::new();
    let found = tree(&lab, "--self-play --sims 32");
    let total = |key: &str| moves(&found).iter().map(|node| number(&node[key])).sum::<f64>();
    assert!(found["search"] == "gumbel" && total("visits") == 32.0 && (total("target") - 1.0).abs() < 0.001);
    assert!(tree(&lab, "--self-play --sims 32") == found && tree(&lab, "--self-play --sims 32 --seed 2") != found);
    lab.ok("train classic --out run --generations 1 --set selfplay.games=1 --set selfplay.simulations=6");
    assert_eq!(tree(&lab, "--self-play --bot run")["search"], "classic");

    lab.refuses("analyze --tree tree.png", &[".json or .svg"]);
    lab.refuses("analyze --tree tree.svg --bot builtin,search=alphabeta", &["no tree"]);
    lab.refuses("analyze --tree tree.svg --self-play --move-time 1s", &["simulations"]);
    lab.refuses("analyze --tree tree.svg W:W:B1", &["over"]);
    lab.refuses("analyze --tree tree.svg --fen W:W31:B1 --fen W:W32:B1", &["one position"]);
}
