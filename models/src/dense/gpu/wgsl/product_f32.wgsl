// The arithmetic of product.wgsl for any GPU. Each thread makes four outputs in each of M rows.

const ROW_STEP = ROWS / M;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    begin(group, index);
    let top = index / (COLUMNS / 4);
    let quad = index % (COLUMNS / 4);
    var sum_$m = vec4<f32>();
    for (var slice = 0u; slice < SLICES; slice++) {
        stage_slice(slice);
        for (var tap = 0u; tap < TAPS; tap++) {
            let start = (stage_tap(slice, tap) + top) * INPUT_PITCH;
            for (var k = 0u; k < DEPTH / 4; k++) {
                let b_$q = staged_weights[(4 * k + $q) * WEIGHT_PITCH + quad];
                let a_$m = staged_inputs[start + $m * ROW_STEP * INPUT_PITCH + k];
                sum_$m = fma(vec4(a_$m[$q]), b_$q, sum_$m);
            }
        }
    }
    let extras_$m = fetch_extras(top + $m * ROW_STEP, quad);
    finish(sum_$m, extras_$m);
}
