// Moves a layer's running average towards its weights.

struct Call { share: f32 }
var<immediate> call: Call;

// A weight, its two moments and its average.
@group(0) @binding(0) var<storage, read_write> parameters: array<vec4<f32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&parameters) {
        let own = parameters[id.x];
        parameters[id.x].w = own.w + call.share * (own.x - own.w);
    }
}
