//! From records to one total per word, in byte order and in fixed memory.

mod adjacent;
mod disk;
mod frequent;
mod merge;
mod page;
mod runs;
mod summer;

pub use adjacent::Adjacent;
pub use frequent::Wanted;
use merge::Run;
pub use runs::Runs;
pub use summer::Summer;
