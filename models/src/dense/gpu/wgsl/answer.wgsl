// For each position: its value, its chance of a draw, and the logit of each legal move.

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let position = id.x;
    if position >= call.positions {
        return;
    }
    let chances = exp(log_chances(position));
    let end = record_end(position);
    var out = answer_of(position);
    answers[out] = chances.x - chances.z;
    answers[out + 1] = chances.y;
    for (var at = record_of(position) + PIECE_WORDS; at < end; out++) {
        let legal = read_move(position, at);
        answers[out + 2] = legal.logit;
        at = legal.end;
    }
}
