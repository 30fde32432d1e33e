//! All that is known of Hadoop: inside a task, outside a job, and the adaptor between them.

mod channel;
mod file_range;
pub mod job;
mod notes;
mod remote;
pub mod task;

pub use file_range::percent_decoded;
pub use task::Task;
