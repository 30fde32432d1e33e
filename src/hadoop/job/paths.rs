//! Paths and arguments, spelled so that Hadoop hands them on unchanged.

use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b':')
    .remove(b'=')
    .remove(b'*');

pub fn encode_argument(argument: &OsStr) -> String {
    percent_encode(argument.as_encoded_bytes(), ESCAPED).to_string()
}

/// Returns what follows a scheme such as `hdfs:`.
fn after_scheme(path: &str) -> Option<&str> {
    let (scheme, rest) = path.split_once(':')?;
    let is_scheme = scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_scheme && rest.starts_with('/')).then_some(rest)
}

/// Makes the path absolute, with a scheme, and percent-encoded. `default_folder`
/// is the URI of Hadoop's working folder; if that is local, `here` is the same as exact bytes.
pub fn absolute_uri(path: &Path, default_folder: &str, here: &Path) -> String {
    let encoded = encode_argument(path.as_os_str());
    if after_scheme(&encoded).is_some() {
        encoded
    } else if default_folder.starts_with("file:") {
        format!("file://{}", encode_argument(here.join(path).as_os_str()))
    } else if path.has_root() {
        let root: Vec<_> = default_folder.splitn(4, '/').collect();
        let has_host = root.get(1) == Some(&"");
        root[..if has_host { root.len().min(3) } else { 1 }].join("/") + &encoded
    } else {
        format!("{}/{encoded}", encode_argument(default_folder.as_ref()))
    }
}

/// Escapes the characters of a glob, so that Hadoop takes the name as it stands.
pub fn escape_glob(path: &str) -> String {
    let escape = |c| {
        "[]{}*?\\"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    path.chars().flat_map(escape).collect()
}

/// Checks a path that Hadoop reads itself. It would expand `${...}`, take a colon for the end of a
/// scheme, and cut a list at commas that are outside braces.
pub fn check_plain_path(path: &Path, is_in_list: bool) -> Result<&str, String> {
    let is_sound = |text: &&str| {
        let rest = after_scheme(text).map_or(*text, |rest| match rest.strip_prefix("//") {
            Some(host) => host.split_once('/').map_or("", |(_, rest)| rest),
            None => rest,
        });
        let mut outside_braces = rest.split(['{', '}']).step_by(2);
        let is_cut = is_in_list && outside_braces.any(|part| part.contains(','));
        !(text.is_empty()
            || is_cut
            || text.contains("${")
            || rest.contains(|c: char| c == ':' || c.is_control()))
    };
    path.to_str().filter(is_sound).ok_or_else(|| {
        format!(
            "Hadoop cannot take the path '{}' (empty, or with a comma, colon, control character or ${{): rename it",
            path.display()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_lies_on_the_default_file_system_unless_it_names_one() {
        for (path, default_folder, uri) in [
            ("a b,c", "file:/ignored", "file:///my%25/a%20b%2Cc"),
            ("../a:b", "file:/ignored", "file:///my%25/../a:b"),
            (
                "logs/*",
                "hdfs://nn:8020/user/me",
                "hdfs://nn:8020/user/me/logs/*",
            ),
            ("/data", "hdfs://nn:8020/user/me", "hdfs://nn:8020/data"),
            ("/data", "viewfs:/user/me", "viewfs:/data"),
            ("s3a://b/${x}", "hdfs://nn/user/me", "s3a://b/%24%7Bx%7D"),
        ] {
            assert_eq!(
                absolute_uri(path.as_ref(), default_folder, "/my%".as_ref()),
                uri
            );
        }
    }

    #[test]
    fn hadoop_gives_some_characters_a_meaning() {
        let takes = |path: &str, is_in_list| check_plain_path(path.as_ref(), is_in_list).is_ok();
        assert!(takes("hdfs://nn:8020/a", true) && takes("{a,b}/*", true) && takes("a,b", false));
        assert!(
            !takes("a,b", true)
                && !takes("a:b", false)
                && !takes("${x}", false)
                && !takes("", false)
        );
    }
}
