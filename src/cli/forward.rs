//! Hands the options of `wc-hadoop` on to the programs that they are for.

use std::any::TypeId;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, Parser};

use crate::hadoop::job::{Request, Shipment, encode_argument};

pub struct Given {
    name: String,
    value: Option<OsString>,
    /// Whether the value is a path, and so a file that the tasks need.
    is_file: bool,
}

impl Given {
    pub fn spell(&self) -> OsString {
        let mut spelled = OsString::from(&self.name);
        spelled.extend(self.value.iter().flat_map(|value| [OsStr::new("="), value]));
        spelled
    }
}

/// Returns the options of the group `G` that the user has given.
pub fn given<G: Args>(matches: &ArgMatches) -> Vec<Given> {
    let mut given = Vec::new();
    for option in G::augment_args(Command::new("")).get_arguments() {
        let id = option.get_id().as_str();
        if matches.value_source(id) == Some(ValueSource::CommandLine) {
            given.extend(matches.get_raw(id).into_iter().flatten().map(|raw| Given {
                name: format!("--{}", option.get_long().unwrap_or_default()),
                value: option.get_action().takes_values().then(|| raw.into()),
                is_file: option.get_value_parser().type_id() == TypeId::of::<PathBuf>(),
            }));
        }
    }
    given
}

/// Adds the options to the request, and ships the lists that they name.
pub fn to_mapper(
    options: Vec<Given>,
    request: &mut Request,
    shipment: &mut Shipment,
) -> Result<()> {
    let mut as_read_here = vec![OsString::from("wc-map")];
    for mut option in options {
        match &mut option.value {
            Some(list) if option.is_file => {
                let shipped = shipment.add(list.as_ref())?;
                if !Path::new(list).is_file() {
                    // The copy has used up the pipe.
                    *list = shipped.clone().into();
                }
                request.lists.push((option.name.clone(), shipped));
            }
            _ => request.options.push(encode_argument(&option.spell())),
        }
        as_read_here.push(option.spell());
    }
    // Mistakes show now, and not after four attempts at a task.
    let mapper = super::map::Args::try_parse_from(as_read_here)?;
    mapper.text.words.tokenizer().map(drop)
}
