//! A Bark device's address. The server takes whatever follows the key in the path as the title and body,
//! over those that are posted, and the addresses that the app offers for copying end in such a sample.

use anyhow::{Result, bail};
use url::Url;

/// The server makes keys of 22 letters and digits. A shorter one is the owner's own choice.
const SHORTEST_MADE_KEY: usize = 16;
/// Parameters that would take the place of the alert.
const OURS: &[&str] = &["title", "subtitle", "body", "markdown", "ciphertext", "id", "device_key"];

/// `typed`, up to its key. A server of the owner's own may have a folder before the key.
pub fn device_address(typed: &str) -> Result<String> {
    let mut url = Url::parse(typed)?;
    let path = url.path().to_owned();
    let mut parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let parameters: Vec<(String, String)> = url.query_pairs().into_owned().collect();
    let named_key = parameters.iter().find(|(name, _)| name == "device_key").map(|(_, key)| key);
    match (parts.last_mut(), named_key) {
        (Some(last), Some(key)) if *last == "push" && is_a_name(key) => *last = key,
        _ => parts.truncate(place_of_key(&parts, url.host_str() == Some("api.day.app"))? + 1),
    }
    url.set_path(&parts.join("/"));
    url.set_query(None);
    for (name, value) in parameters.iter().filter(|(name, _)| !OURS.contains(&name.to_lowercase().as_str())) {
        url.query_pairs_mut().append_pair(name, value);
    }
    Ok(url.into())
}

fn is_a_name(part: &str) -> bool {
    !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn place_of_key(parts: &[&str], is_public_server: bool) -> Result<usize> {
    let names: Vec<&str> = parts.iter().copied().take_while(|part| is_a_name(part)).collect();
    let is_made = |name: &&str| name.len() >= SHORTEST_MADE_KEY && name.chars().all(|c| c.is_ascii_alphanumeric());
    Ok(match (&names[..], names.iter().position(is_made)) {
        ([] | ["push"], _) => bail!("it has no device key; write bark = \"https://SERVER/KEY\""),
        _ if is_public_server => 0,
        (_, Some(place)) => place,
        ([_], None) => 0,
        (["bark", _], None) => 1,
        _ => bail!(
            "Bark would show what follows the key in place of the alert; write bark = \"https://SERVER/KEY\", \
             or for a server in a folder, bark = \"https://SERVER/FOLDER/push?device_key=KEY\""
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_ends_at_its_key() {
        for (typed, posted) in [
            ("https://api.day.app/key/Title/Body", "https://api.day.app/key"),
            ("http://h/KEY/推送内容", "http://h/KEY"),
            ("http://h/KEY/Body Text?Body=x&sound=bell", "http://h/KEY?sound=bell"),
            ("http://h/KEY/", "http://h/KEY"),
            ("http://h/a/b/ynJ5Ft4atkMkWeo2PAvFhF/hello", "http://h/a/b/ynJ5Ft4atkMkWeo2PAvFhF"),
            ("http://h/bark/mine", "http://h/bark/mine"),
            ("http://h/folder/push?device_key=mine", "http://h/folder/mine"),
        ] {
            assert_eq!(device_address(typed).unwrap(), posted);
        }
    }

    #[test]
    fn one_whose_key_cannot_be_told_is_refused() {
        for typed in ["https://api.day.app/", "http://h/push", "http://h/mine/hello", "http://h/mine/Title/内容"] {
            assert!(device_address(typed).unwrap_err().to_string().contains("write bark = "), "{typed}");
        }
    }
}
