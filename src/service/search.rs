//! "Which cluster has a member of this name?"

use super::{Selection, Session, limits::NAME_BYTES};
use crate::{
    domain::answer::SearchMatch,
    fleet::{Code, Result},
};

impl Session {
    pub async fn search(&self, text: &str, selection: &Selection) -> Result<Vec<SearchMatch>> {
        if text.is_empty() || text.len() > NAME_BYTES {
            return Err(Code::BadRequest.because(format!("the text must have from 1 to {NAME_BYTES} bytes")));
        }
        let visible = self.visible(selection.namespace.as_ref()).await?;
        self.service.fleet.view().search(&text.to_lowercase(), selection, &visible)
    }
}
