// The arithmetic of gradient.wgsl for any GPU. Each thread makes 4 x 4 weights for each tap.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    begin(group, index);
    let input_quad = index / (COLUMNS / 4);
    let quad = index % (COLUMNS / 4);
    var sum_$t_$q = vec4<f32>();
    for (var top = part * ROWS; top < call.positions * CELLS; top += PARTS * ROWS) {
        stage(top);
        for (var row = 0u; row < ROWS; row++) {
            let b = staged_errors[row * ERROR_PITCH + quad];
            let a_$t = staged_inputs[(row + $t) * INPUT_PITCH + input_quad];
            sum_$t_$q = fma(vec4(a_$t[$q]), b, sum_$t_$q);
        }
    }
    parts[place_of($t, 4 * input_quad + $q, quad)] = sum_$t_$q;
    store_biases();
}
