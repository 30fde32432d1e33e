//! Outside a job: locate Hadoop, plan, ship, run, and explain a failure.

mod client;
mod command;
mod explain;
mod jar;
mod listing;
mod locate;
mod outage;
mod paths;
mod plan;
mod request;
mod run;
mod ship;
mod site;
mod size;
mod splits;
mod survey;
mod watch;

pub use client::{Client, Interrupted};
pub use locate::Hadoop;
pub use paths::{check_plain_path, encode_argument};
pub use request::{Count, Request};
pub use run::Job;
pub use ship::Shipment;
