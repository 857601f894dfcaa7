//! Putting a digest into its push, as things stand when it goes.

use anyhow::Result;

use crate::domain::cause::Cause;
use crate::domain::digest::Occasion;
use crate::domain::ids::AlertId;
use crate::domain::language::Language;
use crate::domain::push::Push;
use crate::engine::scope::Scope;
use crate::store::Mark;
use crate::views::digest::digest;
use crate::wording::digest as wording;

/// Any other alert's push stays as it is. `None` if the digest is no longer worth the owner's attention.
pub fn fill_in(scope: &Scope, id: AlertId, push: Option<Push>) -> Result<Option<Push>> {
    let (Scope { store, config, .. }, alert) = (scope, scope.store.alert(id)?);
    let Cause::Digest(order) = alert.cause else { return Ok(push) };
    let Some(mut push) = push else { return Ok(None) };
    let digest = digest(store, config, order.since)?;
    let is_outdated = order.occasion == Occasion::Daily && store.marked_time(Mark::DigestSent)? != Some(alert.at);
    if is_outdated || digest.lines.is_empty() && order.occasion != Occasion::Asked {
        return Ok(None);
    }
    // The owner's chat knows an earlier try by its first line, so nothing that may change goes there.
    let first_line = push.private_text.lines().next().unwrap_or_default();
    let text = format!("{first_line}\n{}", wording::for_a_phone(config.language, &digest, scope.now()));
    push.private_text = config.identity.sign(&text, scope.local.time()).text().to_owned();
    push.outline.line = wording::outline(config.language, &digest);
    push.outline.topic = Some(wording::counts(Language::English, &digest));
    Ok(Some(push))
}
