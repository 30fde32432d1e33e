//! From records to one total per word, in byte order and in fixed memory.

mod adjacent;
mod deal;
mod disk;
mod frequent;
mod gate;
mod journal;
mod merge;
mod page;
mod run;
mod runs;
mod sketch;
mod summer;

pub use adjacent::Adjacent;
pub use frequent::{Wanted, merge_wanted};
pub use journal::Journal;
use run::Run;
pub use runs::Runs;
pub use summer::Summer;
