//! The list of networks.

/// Declares each network's file, and gives the network a `NetworkKind`.
macro_rules! networks {
    ($($Kind:ident in $file:ident,)*) => {
        $(#[cfg(feature = "burn")] mod $file;)*

        /// A kind of network, as `network.kind` names it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum NetworkKind {
            $(#[doc = concat!("The Module in `", stringify!($file), ".rs`.")] $Kind,)*
        }

        #[cfg(feature = "burn")]
        impl NetworkKind {
            fn design(self) -> model::Design {
                match self {
                    $(Self::$Kind => model::Design::of::<$file::$Kind>(),)*
                }
            }
        }

        impl std::fmt::Display for NetworkKind {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, out)
            }
        }
    };
}

pub(crate) use networks;
