// The arithmetic of gradient.wgsl on matrix units. Each subgroup makes M x N tiles for each tap.

const ACROSS = COLUMNS / (N * TILE);

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(subgroup_id) team: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    begin(group, team * LANES + lane);
    let input_$m = (team / ACROSS * M + $m) * TILE;
    let quad_$n = (team % ACROSS * N + $n) * TILE / 4;
    var sum_$t_$m_$n = Sums();
    for (var top = part * ROWS; top < call.positions * CELLS; top += PARTS * ROWS) {
        stage(top);
        for (var row = 0u; row < ROWS; row += TILE) {
            let b_$n = coopLoadT<Right>(&staged_errors[row * ERROR_PITCH + quad_$n], ERROR_PITCH);
            // Reading by columns transposes the inputs.
            let a_$t_$m = coopLoad<Left>(&staged_inputs[(row + $t) * INPUT_PITCH + input_$m / 4], INPUT_PITCH);
            sum_$t_$m_$n = coopMultiplyAdd(a_$t_$m, b_$n, sum_$t_$m_$n);
        }
    }
    coopStoreT(sum_$t_$m_$n, &parts[place_of($t, input_$m, quad_$n)], OUTPUTS / 4);
    store_biases();
}
