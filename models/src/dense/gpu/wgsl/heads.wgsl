// Reading a network's two heads, with a thread for each position.

@group(0) @binding(1) var<storage, read> move_planes: array<Real>;
@group(0) @binding(2) var<storage, read> values: array<vec4<Real>>;
@group(0) @binding(3) var<storage, read_write> answers: array<f32>;

struct Move { logit: f32, root: f32, end: u32 }

fn place_of(position: u32, term: u32) -> u32 {
    return position * CELLS * NARROWEST + term % LAST_TERM;
}

// The move whose terms begin at `start` in the packet.
fn read_move(position: u32, start: u32) -> Move {
    var legal = Move(0.0, f32(packet[start] >> ROOT_SHIFT), start);
    loop {
        let term = packet[legal.end];
        legal.logit += f32(move_planes[place_of(position, term)]);
        legal.end++;
        if (term & LAST_TERM) != 0 {
            break;
        }
    }
    return legal;
}

fn log_chances(position: u32) -> vec3<f32> {
    let logits = vec3<f32>(values[position * NARROWEST / 4].xyz);
    let shifted = logits - max(logits.x, max(logits.y, logits.z));
    return shifted - log(dot(exp(shifted), vec3(1.0)));
}
