//! Outside a job: locate Hadoop, plan, ship, run, and explain a failure.

mod client;
mod command;
mod explain;
mod jar;
mod lifecycle;
mod listing;
mod locate;
mod outage;
mod paths;
mod plan;
mod request;
mod ship;
mod site;
mod size;
mod splits;
mod survey;
mod watch;

pub use client::{Client, Interrupted};
pub use lifecycle::Job;
pub use locate::Hadoop;
pub use paths::{check_plain_path, encode_argument};
pub use request::{Count, Request};
pub use ship::Shipment;
