// Reading a packet of positions, as packet.rs writes it.

struct Call { positions: u32, policy_scale: f32, value_scale: f32 }
var<immediate> call: Call;

@group(0) @binding(0) var<storage, read> packet: array<u32>;

fn record_of(position: u32) -> u32 {
    return 2 * call.positions + packet[2 * position];
}

fn answer_of(position: u32) -> u32 {
    return packet[2 * position + 1];
}

fn record_end(position: u32) -> u32 {
    return select(record_of(min(position + 1, call.positions - 1)), arrayLength(&packet), position + 1 == call.positions);
}
