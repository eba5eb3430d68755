// For each position: the cross-entropies of its policy and its value, and their gradients at the heads.

// It starts as zeros.
@group(0) @binding(4) var<storage, read_write> move_errors: array<Real>;
@group(0) @binding(5) var<storage, read_write> value_errors: array<vec4<Real>>;

fn policy_loss(position: u32, start: u32, end: u32) -> f32 {
    var highest = -1e30;
    var sum = 0.0;
    var squares = 0.0;
    for (var at = start; at < end;) {
        let legal = read_move(position, at);
        let higher = max(highest, legal.logit);
        sum = sum * exp(highest - higher) + exp(legal.logit - higher);
        highest = higher;
        squares += legal.root * legal.root;
        at = legal.end;
    }
    var loss = 0.0;
    for (var at = start; at < end && squares > 0.0;) {
        let legal = read_move(position, at);
        let log_chance = legal.logit - highest - log(sum);
        let wanted = legal.root * legal.root / squares;
        loss -= wanted * log_chance;
        for (; at < legal.end; at++) {
            move_errors[place_of(position, packet[at])] += Real(call.policy_scale * (exp(log_chance) - wanted));
        }
    }
    return loss;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let position = id.x;
    if position >= call.positions {
        return;
    }
    let targets = record_of(position) + PIECE_WORDS;
    let wanted = bitcast<vec3<f32>>(vec3(packet[targets], packet[targets + 1], packet[targets + 2]));
    let logs = log_chances(position);
    let errors = vec4(call.value_scale * (exp(logs) * dot(wanted, vec3(1.0)) - wanted), 0.0);
    for (var quad = 0u; quad < NARROWEST / 4; quad++) {
        value_errors[position * NARROWEST / 4 + quad] = vec4<Real>(select(vec4<f32>(), errors, quad == 0));
    }
    answers[answer_of(position)] = policy_loss(position, targets + 3, record_end(position));
    answers[answer_of(position) + 1] = -dot(wanted, logs);
}
