//! A topic as the API shows it.

use forgium_core::account::DiagnosticMode;
use forgium_core::id::TopicId;
use forgium_core::run::GapCause;
use forgium_core::time::Timestamp;
use forgium_projections::gap_topics::Member;
use forgium_projections::gaps::GapView;
use forgium_routing::gap::{
    self, Candidate, Profile, Report, Request, Sample, Topic, TopicStatus, Trend,
};
use serde::Serialize;
use utoipa::ToSchema;

const MAX_LABEL_CHARACTERS: usize = 120;

#[derive(Serialize, ToSchema)]
pub struct TopicView {
    /// It lasts as long as the topic has a gap, and owes nothing to any message.
    pub id: TopicId,
    pub status: TopicStatus,
    /// Its gaps are still waiting for their topics, and are grouped by their words until then. It
    /// cannot be dismissed or backtested.
    is_provisional: bool,
    /// Only if its newest messages now reach a capability.
    #[serde(skip_serializing_if = "Option::is_none")]
    served: Option<Sample>,
    /// The beginning of the most typical message. Only in `text` mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    pub users: usize,
    pub count: usize,
    trend: Trend,
    cause: GapCause,
    nearest_capability: Option<String>,
    first_seen: Timestamp,
    last_seen: Timestamp,
    /// The newest ones.
    gaps: Vec<GapView>,
}

/// `members` are newest first.
pub fn views(members: &[Member], gaps_shown: usize, mode: DiagnosticMode) -> Vec<TopicView> {
    let profiles = Vec::from_iter(members.iter().map(profile));
    let topics = gap::members_by_topic(topic_ids(members, &profiles).into_iter());
    let view = |(id, positions): (TopicId, Vec<usize>)| {
        let gaps = Vec::from_iter(positions.iter().map(|&at| (&members[at], &profiles[at])));
        TopicView::new(id, &gaps, gaps_shown, mode == DiagnosticMode::Text)
    };
    topics.into_iter().map(view).collect()
}

fn message(member: &Member) -> &str {
    member.gap.excerpt.as_ref().map_or("", |it| &it.message)
}

fn profile(member: &Member) -> Profile {
    match &member.placement {
        Some(placed) => Profile {
            model: placed.model.clone(),
            bytes: placed.profile.clone(),
        },
        None => Profile::of_words(&Request::of(message(member))),
    }
}

/// A report shows every gap, so those that have no topic yet are given provisional ones.
fn topic_ids(members: &[Member], profiles: &[Profile]) -> Vec<TopicId> {
    let oldest_first = members.iter().zip(profiles).rev();
    let waiting = oldest_first.filter(|(member, _)| member.placement.is_none());
    let waiting = Vec::from_iter(waiting.map(|(Member { gap, .. }, profile)| Candidate {
        profile,
        cause: gap.cause,
        nearest_capability: gap.nearest_capability.as_deref(),
        topic: TopicId::begun_by(gap.id),
        is_dismissed: false,
    }));
    let spare_id = || unreachable!("each gap offers an id of its own");
    let mut provisional = gap::sort(&[], &waiting, spare_id).merged_topics();
    let topic = |member: &Member| match &member.placement {
        Some(placed) => Some(placed.topic),
        None => provisional.pop(),
    };
    members.iter().filter_map(topic).collect()
}

fn report<'a>(&(Member { gap, placement, .. }, profile): &(&'a Member, &'a Profile)) -> Report<'a> {
    Report {
        at: gap.created_at,
        subject: gap.subject,
        cause: gap.cause,
        nearest_capability: gap.nearest_capability.as_deref(),
        profile,
        is_dismissed: placement.as_ref().is_some_and(|it| it.is_dismissed),
        served_by: placement.as_ref().and_then(|it| it.served_by.as_deref()),
    }
}

impl TopicView {
    fn new(id: TopicId, gaps: &[(&Member, &Profile)], gaps_shown: usize, shows_text: bool) -> Self {
        let reports = Vec::from_iter(gaps.iter().map(report));
        let topic = Topic::of(&reports, forgium_log::now());
        let (newest, oldest) = (gaps[0].0, gaps[gaps.len() - 1].0);
        let typical = message(gaps[topic.typical].0);
        let shown = |(member, _): &(&Member, _)| match shows_text {
            true => member.gap.clone(),
            false => member.gap.without_text(),
        };
        Self {
            id,
            status: topic.status,
            is_provisional: newest.placement.is_none(),
            served: topic.served,
            label: shows_text.then(|| typical.chars().take(MAX_LABEL_CHARACTERS).collect()),
            users: topic.users,
            count: gaps.len(),
            trend: topic.trend,
            cause: topic.cause,
            nearest_capability: topic.nearest_capability.map(str::to_owned),
            first_seen: oldest.gap.created_at,
            last_seen: newest.gap.created_at,
            gaps: gaps.iter().take(gaps_shown).map(shown).collect(),
        }
    }
}
