//! The list of networks.

/// Declares each network's file, and gives the network a `NetworkKind`.
macro_rules! networks {
    ($($Kind:ident in $file:ident,)*) => {
        $(#[cfg(feature = "burn")] mod $file;)*

        /// A kind of network, as `network.kind` names it.
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub enum NetworkKind {
            $(#[doc = concat!("The Module in `", stringify!($file), ".rs`.")] $Kind,)*
            /// `python:CLASS`, a user's model in Python.
            Python(String),
        }

        #[cfg(feature = "burn")]
        impl NetworkKind {
            fn design(&self) -> model::Design {
                match self {
                    $(Self::$Kind => model::Design::of::<$file::$Kind>(),)*
                    Self::Python(_) => unreachable!("a model in Python has no Module"),
                }
            }
        }

        impl std::fmt::Display for NetworkKind {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $(Self::$Kind => out.write_str(&stringify!($file).replace('_', "-")),)*
                    Self::Python(class) => write!(out, "python:{class}"),
                }
            }
        }

        impl From<NetworkKind> for String {
            fn from(kind: NetworkKind) -> Self {
                kind.to_string()
            }
        }

        impl TryFrom<String> for NetworkKind {
            type Error = String;

            fn try_from(name: String) -> Result<Self, String> {
                let class = name.strip_prefix("python:").unwrap_or("CLASS");
                let kinds = [$(Self::$Kind,)* Self::Python(class.into())];
                let names = kinds.each_ref().map(Self::to_string).join(", ");
                kinds.into_iter().find(|kind| kind.to_string() == name).ok_or(format!("use one of {names}"))
            }
        }
    };
}

pub(crate) use networks;
