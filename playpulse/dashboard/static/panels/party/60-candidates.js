import { candidateAdvice, partyMembers } from "../../lib/advice.js";

export default candidateAdvice(partyMembers, 12);
