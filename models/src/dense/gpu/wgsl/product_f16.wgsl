// The arithmetic of product.wgsl on matrix units. Each subgroup makes M x N tiles, with sums in full precision.

const ACROSS = COLUMNS / (N * TILE);
const STRIP_QUADS = N * TILE / 4;
const SPILL_PITCH = STRIP_QUADS + 2;

// A tile's numbers can be reached only through memory.
var<workgroup> spill: array<vec4<f32>, THREADS / LANES * TILE * SPILL_PITCH>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(subgroup_id) team: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    begin(group, team * LANES + lane);
    let top = team / ACROSS * M * TILE;
    let left = team % ACROSS * STRIP_QUADS;
    var sum_$m_$n = Sums();
    for (var slice = 0u; slice < SLICES; slice++) {
        stage_slice(slice);
        for (var tap = 0u; tap < TAPS; tap++) {
            let start = (stage_tap(slice, tap) + top) * INPUT_PITCH;
            for (var k = 0u; k < DEPTH; k += TILE) {
                let a_$m = coopLoadT<Left>(&staged_inputs[start + $m * TILE * INPUT_PITCH + k / 4], INPUT_PITCH);
                let b_$n = coopLoadT<Right>(&staged_weights[k * WEIGHT_PITCH + left + $n * TILE / 4], WEIGHT_PITCH);
                sum_$m_$n = coopMultiplyAdd(a_$m, b_$n, sum_$m_$n);
            }
        }
    }
    let own_spill = team * TILE * SPILL_PITCH;
    let row_$e = (lane + $e * LANES) / STRIP_QUADS;
    let quad = lane % STRIP_QUADS;
    for (var strip = 0u; strip < M; strip++) {
        let extras_$e = fetch_extras(top + strip * TILE + row_$e, left + quad);
        workgroupBarrier();
        if strip == $m { coopStoreT(sum_$m_$n, &spill[own_spill + $n * TILE / 4], SPILL_PITCH); }
        workgroupBarrier();
        finish(spill[own_spill + row_$e * SPILL_PITCH + quad], extras_$e);
    }
}
