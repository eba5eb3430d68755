//! DXP (DamExchange), by which 10x10 engines play one another over TCP.
//!
//! The initiator asks for games, and the follower accepts them. Either may listen. A [`DxpEntrant`] is an outside engine
//! that follows in our matches.

mod ending;
mod entrant;
mod link;
mod message;
mod peer;
mod player;
mod settings;

pub use self::ending::TableSource;
pub use self::entrant::DxpEntrant;
pub use self::link::{Address, Link, LinkError};
pub use self::message::{Claim, GameRequest, Message, check_board};
pub use self::peer::Peer;
pub use self::settings::DxpSettings;
