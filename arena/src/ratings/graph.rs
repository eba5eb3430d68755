use super::fit::Link;

/// The players with no chain of games to `anchor`.
pub(super) fn strays(players: usize, links: &[Link], anchor: usize) -> Vec<usize> {
    let reached = reach(&arrows(players, links, |_, _| true), anchor);
    (0..players).filter(|&player| !reached[player]).collect()
}

/// A label for each player. Two players share one if each took points from the other, directly or through others:
/// exactly then is the likeliest distance between them finite.
pub(super) fn groups(players: usize, links: &[Link]) -> Vec<usize> {
    let scored = |link: &Link, end: usize| link.pairs.score() != end as f64;
    let took_from = arrows(players, links, scored);
    let gave_to = arrows(players, links, |link, end| scored(link, 1 - end));
    let mut labels = vec![usize::MAX; players];
    for first in 0..players {
        if labels[first] == usize::MAX {
            let down = reach(&took_from, first);
            let up = reach(&gave_to, first);
            (first..players).filter(|&player| down[player] && up[player]).for_each(|player| labels[player] = first);
        }
    }
    labels
}

/// For each player, the opponents on those links that `leads` out of the player's end.
fn arrows(players: usize, links: &[Link], leads: impl Fn(&Link, usize) -> bool) -> Vec<Vec<usize>> {
    let mut arrows = vec![Vec::new(); players];
    for link in links {
        (0..2).filter(|&end| leads(link, end)).for_each(|end| arrows[link.ends[end]].push(link.ends[1 - end]));
    }
    arrows
}

fn reach(arrows: &[Vec<usize>], start: usize) -> Vec<bool> {
    let mut reached = vec![false; arrows.len()];
    let mut waiting = vec![start];
    while let Some(player) = waiting.pop() {
        if !std::mem::replace(&mut reached[player], true) {
            waiting.extend(&arrows[player]);
        }
    }
    reached
}
