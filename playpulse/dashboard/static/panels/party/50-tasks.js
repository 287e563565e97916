import { partyMembers, taskAdvice } from "../../lib/advice.js";

export default taskAdvice(partyMembers, "What served each aim for groups near their mean level.");
