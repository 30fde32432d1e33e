//! From records to one total per word.

mod adjacent;
mod ordered;

pub use adjacent::Adjacent;
pub use ordered::Ordered;
