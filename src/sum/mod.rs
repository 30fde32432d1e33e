//! From records to one total per word, in byte order and in fixed memory.

mod adjacent;
mod deal;
mod disk;
mod frequent;
mod gate;
mod merge;
mod page;
mod run;
mod runs;
mod summer;

pub use adjacent::Adjacent;
pub use frequent::Wanted;
use run::Run;
pub use runs::Runs;
pub use summer::Summer;
