-- The judge keeps its verdicts in one table, without any words of the mail.
DROP TABLE mail_verdicts;
