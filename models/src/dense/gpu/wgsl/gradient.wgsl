// The gradient of a layer's weights: for each tap, the sum over rows of inputs[row + the tap's shift]^T * errors[row].
// A workgroup takes DEPTH x COLUMNS weights of T taps that lie side by side, and one part of the rows, ROWS at a time.
// update.wgsl adds the parts in order, so no sum depends on timing. gradient_f16.wgsl or gradient_f32.wgsl multiplies.

struct Call { positions: u32 }
var<immediate> call: Call;

@group(0) @binding(0) var<storage, read> inputs: array<vec4<Real>>;
@group(0) @binding(1) var<storage, read> errors: array<vec4<Real>>;
@group(0) @binding(2) var<storage, read_write> parts: array<vec4<f32>>;

const INPUT_PITCH = DEPTH / 4 + SKEW;
const ERROR_PITCH = COLUMNS / 4 + SKEW;
const TAP_QUADS = INPUTS * OUTPUTS / 4;

var<workgroup> staged_inputs: array<vec4<Real>, (ROWS + T - 1) * INPUT_PITCH>;
var<workgroup> staged_errors: array<vec4<Real>, ROWS * ERROR_PITCH>;
var<workgroup> bias_sums: array<vec4<f32>, THREADS>;

var<private> next_input_$i: vec4<Real>;
var<private> next_error_$e: vec4<Real>;
var<private> bias_sum: vec4<f32>;
var<private> thread: u32;
var<private> part: u32;
var<private> first_tap: u32;
var<private> first_input: u32;
var<private> first_quad: u32;

fn begin(group: vec3<u32>, index: u32) {
    thread = index;
    first_tap = group.x * T;
    first_input = group.y / (OUTPUTS / COLUMNS) * DEPTH;
    first_quad = group.y % (OUTPUTS / COLUMNS) * (COLUMNS / 4);
    part = group.z;
    fetch(part * ROWS);
}

fn fetch_input(top: u32, piece: u32) -> vec4<Real> {
    // A row before the first wraps around, and so is outside too.
    let row = top + piece / (DEPTH / 4) + first_tap / 3 * STRIDE - select(0u, STRIDE + 1, TAPS > 1);
    let is_inside = row < call.positions * CELLS && piece < (ROWS + T - 1) * DEPTH / 4;
    let place = row * (INPUTS / 4) + first_input / 4 + piece % (DEPTH / 4);
    return select(vec4<Real>(), inputs[select(0u, place, is_inside)], is_inside);
}

fn fetch_error(top: u32, piece: u32) -> vec4<Real> {
    let row = top + piece / (COLUMNS / 4);
    let is_inside = row < call.positions * CELLS && piece < ROWS * COLUMNS / 4;
    let place = row * (OUTPUTS / 4) + first_quad + piece % (COLUMNS / 4);
    return select(vec4<Real>(), errors[select(0u, place, is_inside)], is_inside);
}

fn fetch(top: u32) {
    next_input_$i = fetch_input(top, thread + $i * THREADS);
    next_error_$e = fetch_error(top, thread + $e * THREADS);
}

fn stage_input(piece: u32, value: vec4<Real>) {
    if piece < (ROWS + T - 1) * DEPTH / 4 {
        staged_inputs[piece / (DEPTH / 4) * INPUT_PITCH + piece % (DEPTH / 4)] = value;
    }
}

fn stage_error(piece: u32, value: vec4<Real>) {
    if piece < ROWS * COLUMNS / 4 {
        staged_errors[piece / (COLUMNS / 4) * ERROR_PITCH + piece % (COLUMNS / 4)] = value;
    }
    // All of a thread's pieces lie in the same columns.
    bias_sum += vec4<f32>(value);
}

// Stages the rows from `top`, and fetches this part's next ones.
fn stage(top: u32) {
    workgroupBarrier();
    stage_input(thread + $i * THREADS, next_input_$i);
    stage_error(thread + $e * THREADS, next_error_$e);
    workgroupBarrier();
    fetch(top + PARTS * ROWS);
}

fn place_of(own_tap: u32, own_input: u32, own_quad: u32) -> u32 {
    let in_tap = (first_input + own_input) * (OUTPUTS / 4) + first_quad + own_quad;
    return part * (TAPS * TAP_QUADS + OUTPUTS / 4) + (first_tap + own_tap) * TAP_QUADS + in_tap;
}

fn store_biases() {
    bias_sums[thread] = bias_sum;
    workgroupBarrier();
    if first_tap == 0 && first_input == 0 && thread < COLUMNS / 4 {
        var sum = vec4<f32>();
        for (var other = thread; other < THREADS; other += COLUMNS / 4) {
            sum += bias_sums[other];
        }
        parts[place_of(TAPS, 0u, thread)] = sum;
    }
}
