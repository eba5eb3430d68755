// One layer, forwards or backwards: outputs[row] = sum over taps of inputs[row + the tap's shift] * weights[tap].
// A workgroup makes ROWS x COLUMNS outputs, from slices of DEPTH inputs. This file moves the numbers, and
// product_f16.wgsl or product_f32.wgsl multiplies them.

struct Call { positions: u32 }
var<immediate> call: Call;

@group(0) @binding(0) var<storage, read> inputs: array<vec4<Real>>;
@group(0) @binding(1) var<storage, read> weights: array<vec4<Real>>;
@group(0) @binding(2) var<storage, read_write> outputs: array<vec4<Real>>;
@group(0) @binding(3) var<storage, read> addends: array<vec4<Real>>; // if HAS_ADDEND
@group(0) @binding(4) var<storage, read> gates: array<vec4<Real>>; // if IS_BACKWARD

const SLICES = (INPUTS + DEPTH - 1) / DEPTH;
const HALO = select(0u, STRIDE + 1, TAPS > 1);
const INPUT_PITCH = DEPTH / 4 + SKEW;
const WEIGHT_PITCH = COLUMNS / 4 + SKEW;

var<workgroup> staged_inputs: array<vec4<Real>, (ROWS + 2 * HALO) * INPUT_PITCH>;
var<workgroup> staged_weights: array<vec4<Real>, DEPTH * WEIGHT_PITCH>;

// Loads land in registers first, so that they overlap each other and the arithmetic.
var<private> next_input_$i: vec4<Real>;
var<private> next_weight_$w: vec4<Real>;
var<private> thread: u32;
var<private> first_row: u32;
var<private> first_quad: u32;

fn begin(group: vec3<u32>, index: u32) {
    thread = index;
    first_row = group.x * ROWS;
    first_quad = group.y * (COLUMNS / 4);
    fetch_weights(0u, 0u);
}

fn fetch_input(slice: u32, piece: u32) -> vec4<Real> {
    // A row before the first wraps around, and so is outside too.
    let row = first_row + piece / (DEPTH / 4) - HALO;
    let quad = slice * (DEPTH / 4) + piece % (DEPTH / 4);
    let is_inside = row < call.positions * CELLS && quad < INPUTS / 4 && piece < (ROWS + 2 * HALO) * DEPTH / 4;
    return select(vec4<Real>(), inputs[select(0u, row * (INPUTS / 4) + quad, is_inside)], is_inside);
}

fn fetch_inputs(slice: u32) {
    next_input_$i = fetch_input(slice, thread + $i * THREADS);
}

// A row beyond the last repeats it, and meets only inputs of zero.
fn fetch_weight(slice: u32, tap: u32, piece: u32) -> vec4<Real> {
    let row = tap * INPUTS + min(slice * DEPTH + piece / (COLUMNS / 4), INPUTS - 1);
    return weights[row * (OUTPUTS / 4) + first_quad + piece % (COLUMNS / 4)];
}

fn fetch_weights(slice: u32, tap: u32) {
    next_weight_$w = fetch_weight(slice, tap, thread + $w * THREADS);
}

fn stage_input(piece: u32, value: vec4<Real>) {
    if piece < (ROWS + 2 * HALO) * DEPTH / 4 {
        staged_inputs[piece / (DEPTH / 4) * INPUT_PITCH + piece % (DEPTH / 4)] = value;
    }
}

fn stage_weight(piece: u32, value: vec4<Real>) {
    if piece < DEPTH * COLUMNS / 4 {
        staged_weights[piece / (COLUMNS / 4) * WEIGHT_PITCH + piece % (COLUMNS / 4)] = value;
    }
}

fn stage_slice(slice: u32) {
    if TAPS > 1 || slice == 0 {
        fetch_inputs(slice);
    }
    workgroupBarrier();
    stage_input(thread + $i * THREADS, next_input_$i);
    if TAPS == 1 && slice + 1 < SLICES {
        fetch_inputs(slice + 1);
    }
}

// Returns the staged row that this tap gives to the first output.
fn stage_tap(slice: u32, tap: u32) -> u32 {
    if tap > 0 {
        workgroupBarrier();
    }
    stage_weight(thread + $w * THREADS, next_weight_$w);
    workgroupBarrier();
    let next = slice * TAPS + tap + 1;
    if next < SLICES * TAPS {
        fetch_weights(next / TAPS, next % TAPS);
    }
    return tap / 3 * STRIDE + tap % 3;
}

// What four outputs need besides their sums.
struct Extras { row: u32, place: u32, addend: vec4<f32>, gate: vec4<Real> }

fn fetch_extras(own_row: u32, own_quad: u32) -> Extras {
    var extras: Extras;
    let quad = first_quad + own_quad;
    extras.row = first_row + own_row;
    extras.place = min(extras.row, call.positions * CELLS - 1) * (OUTPUTS / 4) + quad;
    if IS_BACKWARD == 0 {
        extras.addend = vec4<f32>(weights[TAPS * INPUTS * OUTPUTS / 4 + quad]);
    }
    extras.addend += vec4<f32>(addends[extras.place]); // if HAS_ADDEND
    extras.gate = gates[extras.place]; // if IS_BACKWARD
    return extras;
}

fn finish(sums: vec4<f32>, extras: Extras) {
    var value = sums + extras.addend;
    let cell = extras.row % CELLS;
    if IS_BACKWARD == 1 {
        value = select(vec4<f32>(), value, extras.gate > vec4<Real>());
    } else if cell % STRIDE == STRIDE - 1 || cell / STRIDE == STRIDE - 1 {
        value = vec4<f32>();
    } else if IS_RECTIFIED == 1 {
        value = max(value, vec4<f32>());
    }
    if extras.row < call.positions * CELLS {
        outputs[extras.place] = vec4<Real>(clamp(value, vec4(-LARGEST), vec4(LARGEST)));
    }
}
