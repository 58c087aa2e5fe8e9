// The shapes of what the server sends (webapp/editor/messages.py) and is sent. Only the type check reads this file.

/**
 * @typedef {"boundary" | "taken_from" | "moved_from" | "undecided" | "level" | "label" | "label_2" | "label_3"
 *   | "note" | "heading" | "sentence" | "heading_level" | "excluded" | "proposal" | "finished" | "seen"
 *   | "proposed_label" | "proposed_label_2" | "proposed_label_3"} Kind
 * @typedef {boolean | number | string | null} Value
 * @typedef {{kind: Kind, offset: number, value: Value}} Edit
 * @typedef {{essay: number, role: string}} Target
 * @typedef {Record<number, string>} BySentence
 */

/**
 * @typedef {object} Proposal
 * @property {number} id
 * @property {string} method
 * @property {string | null} without_attention The method's title, if it has no steps or attention to show.
 * @property {number[]} boundaries
 * @property {Record<number, number>} levels The level of each boundary that is not of level 1.
 * @property {BySentence} labels
 * @property {BySentence} labels_2
 * @property {BySentence} labels_3
 * @property {BySentence} notes
 * @property {BySentence} titles
 * @property {number[]} tentative
 * @property {(number | null)[] | null} probabilities By gap, from the one before sentence 1.
 * @property {number[]} best_gaps The gaps without a boundary, the most probable first.
 * @property {number | null} threshold
 * @property {Record<string, any>} settings
 */

/**
 * @typedef {object} Method
 * @property {string} name
 * @property {string} title
 * @property {string | null} remote Where it sends the text.
 * @property {string[]} options The settings that it follows.
 */

/** @typedef {{name: string} & Pick<Proposal, "boundaries" | "levels" | "labels" | "notes" | "titles">} Opinion */

/**
 * @typedef {object} Saved An annotation as the server holds it.
 * @property {number} revision
 * @property {number} split_revision
 * @property {number | null} proposal_id
 * @property {[Kind, number, Value][]} marks Each a kind, an offset and a value.
 */

/**
 * @typedef {object} OpenEssay
 * @property {number} id
 * @property {"annotator" | "validator"} role
 * @property {boolean} blind
 * @property {boolean} awaits_proposal
 * @property {string} name
 * @property {string} language
 * @property {string[]} sentences
 * @property {number[]} offsets
 * @property {number[]} paragraph_starts
 * @property {number[]} line_starts
 * @property {number[]} headings
 * @property {number[]} heading_levels One for each heading.
 * @property {number[]} excluded
 * @property {BySentence} signposts
 * @property {BySentence} times When each sentence of a transcript starts, such as "4:05".
 * @property {string} project
 * @property {number} project_id
 * @property {string} guidelines
 * @property {string[]} labels
 * @property {Record<string, string>} label_descriptions
 * @property {boolean} closed_labels
 * @property {boolean} proposes_labels
 * @property {number} levels
 * @property {boolean} chooses_levels Whether the person says how many levels there are, as in the demo.
 * @property {string} granularity
 * @property {Method[]} methods
 * @property {string} method The name of the project's own.
 * @property {Proposal | null} proposal
 * @property {Opinion[]} opinions
 * @property {Situation} situation
 */

/**
 * @typedef {object} Situation What others can change while the essay is open (webapp/editor/situation.py).
 * @property {string} stamp A hash that changes whenever the rest does.
 * @property {boolean} alone
 * @property {boolean} leads
 * @property {string | null} bar Why the essay is read-only for this person, if it is.
 * @property {boolean} uninvited Whether the essay is assigned to others, and not to this person.
 * @property {{id: number, author: string, role: string} | null} lent Whose work is shown, if not the person's own.
 * @property {{annotation: number, author: string, own: boolean, outdated: boolean} | null} gold
 * @property {number | null} gold_id
 * @property {boolean} history
 * @property {string | null} basis A hash of the opinions, which "make-gold" sends back.
 * @property {string | null} shortage A message if there are too few opinions for gold.
 * @property {string[]} awaited
 * @property {string | null} gold_notice
 * @property {string[]} notices
 */

/** @typedef {OpenEssay & Saved} Workspace */

export {};
