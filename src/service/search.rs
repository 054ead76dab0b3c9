//! "Which cluster has a member of this name?"

use super::{Session, limits::NAME_BYTES};
use crate::{
    domain::{answer::SearchMatch, object::Text},
    fleet::{Code, Result},
};

impl Session {
    pub async fn search(&self, text: &str, namespace: Option<&Text>) -> Result<Vec<SearchMatch>> {
        if text.is_empty() || text.len() > NAME_BYTES {
            return Err(Code::BadRequest.because(format!("the text must have from 1 to {NAME_BYTES} bytes")));
        }
        let visible = self.visible(namespace).await?;
        self.service.fleet.view().search(&text.to_lowercase(), namespace, &visible)
    }
}
