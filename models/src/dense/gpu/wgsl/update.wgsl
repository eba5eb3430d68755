// Adds up a layer's gradient over the parts of a shard and over the shards of a step. After the last, it takes AdamW's
// step and writes the copies of the weights that product.wgsl reads.

struct Call {
    is_first_shard: u32,
    is_last_shard: u32,
    gradient_scale: f32,
    learning_rate: f32,
    kept_share: f32,
    mean_correction: f32,
    square_correction: f32,
}
var<immediate> call: Call;

struct Parameter { weight: f32, mean: f32, square: f32, average: f32 }

@group(0) @binding(0) var<storage, read> parts: array<f32>;
@group(0) @binding(1) var<storage, read_write> gradients: array<f32>;
@group(0) @binding(2) var<storage, read_write> parameters: array<Parameter>;
@group(0) @binding(3) var<storage, read_write> weights: array<Real>;
@group(0) @binding(4) var<storage, read_write> backward_weights: array<Real>;

const COUNT = TAPS * INPUTS * OUTPUTS + OUTPUTS;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let place = id.x;
    if place >= COUNT {
        return;
    }
    var gradient = select(gradients[place], 0.0, call.is_first_shard == 1);
    for (var part = 0u; part < PARTS; part += P) {
        let term_$p = parts[(part + $p) * COUNT + place];
        gradient += term_$p;
    }
    if call.is_last_shard == 0 {
        gradients[place] = gradient;
        return;
    }
    gradient *= call.gradient_scale;
    var own = parameters[place];
    own.mean = BETA_1 * own.mean + (1.0 - BETA_1) * gradient;
    own.square = BETA_2 * own.square + (1.0 - BETA_2) * gradient * gradient;
    let change = own.mean / call.mean_correction / (sqrt(own.square / call.square_correction) + EPSILON);
    own.weight = own.weight * call.kept_share - call.learning_rate * change;
    parameters[place] = own;
    let rounded = Real(clamp(own.weight, -LARGEST, LARGEST));
    weights[place] = rounded;
    let tap = place / (INPUTS * OUTPUTS);
    if tap < TAPS {
        backward_weights[((TAPS - 1 - tap) * OUTPUTS + place % OUTPUTS) * INPUTS + place / OUTPUTS % INPUTS] = rounded;
    }
}
