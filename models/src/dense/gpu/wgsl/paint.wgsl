// Turns the bits of each position into its image: four planes of pieces, and one that marks the played squares.

@group(0) @binding(1) var<storage, read_write> images: array<vec4<Real>>;

const SIZE = STRIDE - 1;

fn piece(record: u32, plane: u32, square: u32) -> Real {
    let bit = plane * (SIZE * SIZE / 2) + square;
    return Real((packet[record + bit / 32] >> (bit % 32)) & 1);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = id.x / (NARROWEST / 4);
    let quad = id.x % (NARROWEST / 4);
    if row >= call.positions * CELLS {
        return;
    }
    let x = row % STRIDE;
    let y = row % CELLS / STRIDE;
    let is_played = x < SIZE && y < SIZE && (x + y) % 2 == 1;
    var planes = vec4<Real>();
    if is_played && quad == 0 {
        let record = record_of(row / CELLS);
        planes[$q] = piece(record, $q, (y * SIZE + x) / 2);
    } else if is_played && quad == 1 {
        planes.x = 1.0;
    }
    images[id.x] = planes;
}
