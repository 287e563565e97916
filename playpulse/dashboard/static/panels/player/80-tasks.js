import { playerAlone, taskAdvice } from "../../lib/advice.js";

export default taskAdvice(playerAlone, "What served each aim for players near their level.");
