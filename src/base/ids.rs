//! Typed indices into a plan, so that a suite's cannot be passed for a policy's.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub(crate) struct $name(pub usize);

        index_type!($name into Vec<T>);
        index_type!($name into [T]);
    };
    ($name:ident into $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline]
            fn index(&self, index: $name) -> &T {
                &self[index.0]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index.0]
            }
        }
    };
}

index_type! {
    /// A suite's position in its plan.
    SuiteId
}

index_type! {
    /// A policy's position in its plan.
    PolicyId
}

index_type! {
    /// A policy's position among those that play one suite. A game's rows and a suite's tally are in this order.
    Slot
}
